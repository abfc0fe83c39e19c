//! Joins the parts of a square into pieces, and describes the square to the one around it.

/// Cells that are connected without leaving a square, by their number in that square.
pub type Piece = u32;

/// Open cells side by side in a row or a column, with no edge between them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Span {
    pub start: u16,
    pub end: u16,
    pub piece: Piece,
}

#[derive(Clone, Copy)]
pub enum RimSide {
    South,
    North,
    West,
    East,
}

/// The open cells on the edges of a square. The square around it needs to know nothing else.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Rim {
    edges: [Vec<Span>; 4],
    /// The pieces that reach the rim. They are numbered before the others.
    pub pieces: Piece,
}

impl Rim {
    pub fn edge(&self, edge: RimSide) -> &[Span] {
        &self.edges[edge as usize]
    }
}

/// Working memory. Its spans name parts until [`Self::number`] has made pieces of them.
#[derive(Clone, Default)]
pub struct Joiner {
    pub rim: Rim,
    /// One line of cells, as the squares on either side of it have it.
    pub lines: [Vec<Span>; 2],
    sets: DisjointSets,
    pieces: Vec<Piece>,
}

impl Joiner {
    pub fn clear(&mut self) {
        let lines = self.rim.edges.iter_mut().chain(&mut self.lines);
        lines.for_each(Vec::clear);
        self.sets.0.clear();
    }

    /// Gives the number of the first new part.
    #[inline]
    pub fn add_parts(&mut self, count: u32) -> u32 {
        self.sets.add(count)
    }

    /// Spans that share a cell become one.
    #[inline]
    pub fn extend_rim(&mut self, edge: RimSide, span: Span) {
        let spans = &mut self.rim.edges[edge as usize];
        match spans.last_mut() {
            Some(last) if last.end > span.start => last.end = span.end,
            _ => spans.push(span),
        }
    }

    #[inline]
    pub fn join(&mut self, a: u32, b: u32) {
        self.sets.join(a, b);
    }

    /// Joins the parts that have a cell in common.
    #[inline]
    pub fn join_lines(&mut self) {
        let [near, far] = &self.lines;
        let mut first = 0;
        for a in near {
            while far.get(first).is_some_and(|b| b.end <= a.start) {
                first += 1;
            }
            for b in far[first..].iter().take_while(|b| b.start < a.end) {
                self.sets.join(a.piece, b.piece);
            }
        }
    }

    /// Gives each part's piece. Numbers follow the rim, so they stay the same while it does.
    pub fn number(&mut self) -> &[Piece] {
        const UNNUMBERED: Piece = Piece::MAX;
        let (sets, pieces, mut count) = (&mut self.sets, &mut self.pieces, 0);
        let parts = sets.0.len() as u32;
        pieces.clear();
        pieces.resize(parts as usize, UNNUMBERED);
        let mut piece_of = |part: u32, count: &mut Piece| {
            let root = sets.root(part) as usize;
            if pieces[root] == UNNUMBERED {
                pieces[root] = *count;
                *count += 1;
            }
            pieces[part as usize] = pieces[root];
            pieces[root]
        };
        for span in self.rim.edges.iter_mut().flatten() {
            span.piece = piece_of(span.piece, &mut count);
        }
        self.rim.pieces = count;
        (0..parts).for_each(|part| _ = piece_of(part, &mut count));
        &self.pieces
    }
}

/// Union-find, in which every member points to an earlier one or to itself.
#[derive(Clone, Default)]
pub struct DisjointSets(Vec<u32>);

impl DisjointSets {
    /// Gives the first of `count` new members.
    #[inline]
    pub fn add(&mut self, count: u32) -> u32 {
        let first = self.0.len() as u32;
        self.0.extend(first..first + count);
        first
    }

    #[inline]
    pub fn root(&mut self, mut member: u32) -> u32 {
        let parents = &mut self.0;
        while parents[member as usize] != member {
            parents[member as usize] = parents[parents[member as usize] as usize];
            member = parents[member as usize];
        }
        member
    }

    #[inline]
    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b) as usize] = a.min(b);
    }
}
