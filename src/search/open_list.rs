//! An exact priority queue that is quick when keys mostly rise.
//!
//! Keys fall into narrow buckets, so a push is a link into a list, and only the current bucket is
//! ever sorted. Many entries are never reached, and cost nothing more.

use std::{cmp::Reverse, collections::BinaryHeap, hint::select_unpredictable};

use crate::graph::node::NodeId;

const WORD_BITS: usize = u64::BITS as usize;
const BUCKETS: usize = WORD_BITS * WORD_BITS;
const END: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct OpenEntry {
    key: u64,
    node: NodeId,
    next: u32,
}

#[derive(Clone)]
pub struct OpenList {
    /// A key's bucket is the key without this many low bits.
    shift: u32,
    /// The bucket from which entries are popped.
    current: u64,
    /// The entries up to that bucket, with the next to pop last. Of equal keys that is the newest,
    /// which is the furthest along its path.
    near: Vec<OpenEntry>,
    /// A ring of lists, for the buckets that follow the current one.
    heads: Box<[u32; BUCKETS]>,
    /// The heads that are in use, and the words of those that are not zero.
    occupied: [u64; WORD_BITS],
    occupied_words: u64,
    entries: Vec<OpenEntry>,
    free: u32,
    /// Entries beyond the ring.
    far: BinaryHeap<Reverse<(u64, NodeId)>>,
}

impl Default for OpenList {
    fn default() -> Self {
        Self {
            shift: 0,
            current: 0,
            near: Vec::new(),
            heads: Box::new([0; BUCKETS]),
            occupied: [0; WORD_BITS],
            occupied_words: 0,
            entries: Vec::new(),
            free: END,
            far: BinaryHeap::new(),
        }
    }
}

impl OpenList {
    /// Empties the list. Buckets will be at most `bucket_width` wide; only speed depends on it.
    pub fn reset(&mut self, bucket_width: u64) {
        while self.occupied_words != 0 {
            self.occupied[self.occupied_words.trailing_zeros() as usize] = 0;
            self.occupied_words &= self.occupied_words - 1;
        }
        self.shift = bucket_width.max(1).ilog2();
        (self.current, self.free) = (0, END);
        self.near.clear();
        self.entries.clear();
        self.far.clear();
    }

    /// Gives every entry another node.
    pub fn map_nodes(&mut self, new: impl Fn(NodeId) -> NodeId) {
        let entries = Vec::from_iter(std::iter::from_fn(|| self.pop()));
        self.reset(1 << self.shift);
        entries
            .into_iter()
            .for_each(|(key, node)| self.push(key, new(node)));
    }

    #[inline(always)]
    pub fn push(&mut self, key: u64, node: NodeId) {
        let bucket = key >> self.shift;
        if bucket <= self.current {
            self.push_near(key, node);
        } else if bucket - self.current < BUCKETS as u64 {
            self.link(key, node);
        } else {
            self.push_far(key, node);
        }
    }

    #[inline(never)]
    fn push_far(&mut self, key: u64, node: NodeId) {
        if self.near.is_empty() && self.occupied_words == 0 && self.far.is_empty() {
            // The keys that follow lie around this one, as after the start of an A* search.
            self.current = (key >> self.shift) - BUCKETS as u64 / 4;
            self.link(key, node);
        } else {
            self.far.push(Reverse((key, node)));
        }
    }

    #[inline]
    fn push_near(&mut self, key: u64, node: NodeId) {
        let next = END;
        self.near.push(OpenEntry { key, node, next });
        sink_last(&mut self.near);
    }

    #[inline(always)]
    fn link(&mut self, key: u64, node: NodeId) {
        let head = (key >> self.shift) as usize % BUCKETS;
        let (word, bit) = (head / WORD_BITS, 1 << (head % WORD_BITS));
        let in_use = self.occupied[word] & bit != 0;
        let next = select_unpredictable(in_use, self.heads[head], END);
        self.occupied[word] |= bit;
        self.occupied_words |= 1 << word;
        let entry = OpenEntry { key, node, next };
        if let Some(slot) = self.entries.get_mut(self.free as usize) {
            self.heads[head] = self.free;
            self.free = std::mem::replace(slot, entry).next;
        } else {
            self.heads[head] = self.entries.len() as u32;
            self.entries.push(entry);
        }
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<(u64, NodeId)> {
        if self.near.is_empty() {
            self.take_next_bucket()?;
        }
        self.near.pop().map(|entry| (entry.key, entry.node))
    }

    #[inline]
    fn take_next_bucket(&mut self) -> Option<()> {
        if self.occupied_words == 0 || !self.far.is_empty() {
            self.admit_far_entries()?;
        }
        let head = self.next_head();
        let word = head / WORD_BITS;
        self.occupied[word] &= !(1 << (head % WORD_BITS));
        self.occupied_words &= !(u64::from(self.occupied[word] == 0) << word);
        self.current += (head as u64).wrapping_sub(self.current) % BUCKETS as u64;
        let (mut index, mut free) = (self.heads[head], self.free);
        while let Some(entry) = self.entries.get_mut(index as usize) {
            self.near.push(*entry);
            let next = std::mem::replace(&mut entry.next, free);
            (free, index) = (index, next);
        }
        self.free = free;
        if self.near.len() > 1 {
            self.near.reverse();
            self.near.sort_by_key(|entry| Reverse(entry.key));
        }
        Some(())
    }

    /// The first head in use after the current bucket.
    #[inline]
    fn next_head(&self) -> usize {
        debug_assert_ne!(self.occupied_words, 0);
        let from = self.current as usize % BUCKETS;
        let (word, bit) = (from / WORD_BITS, from % WORD_BITS);
        let ahead = self.occupied[word] >> bit;
        let later_words = self.occupied_words.rotate_right(word as u32 + 1);
        let later = (word + 1 + later_words.trailing_zeros() as usize) % WORD_BITS;
        select_unpredictable(
            ahead != 0,
            from + ahead.trailing_zeros() as usize,
            later * WORD_BITS + self.occupied[later].trailing_zeros() as usize,
        ) % BUCKETS
    }

    /// Links the entries that the ring has come to cover. An empty ring moves on to the first.
    #[inline(never)]
    fn admit_far_entries(&mut self) -> Option<()> {
        if self.occupied_words == 0 {
            self.current = (self.far.peek()?.0.0 >> self.shift) - 1;
        }
        while let Some(&Reverse((key, node))) = self.far.peek()
            && (key >> self.shift) - self.current < BUCKETS as u64
        {
            self.far.pop();
            self.link(key, node);
        }
        Some(())
    }
}

/// Moves the last entry down to its place among entries of falling keys.
#[inline]
fn sink_last(entries: &mut [OpenEntry]) {
    let mut place = entries.len() - 1;
    let entry = entries[place];
    while place > 0 && entries[place - 1].key < entry.key {
        entries[place] = entries[place - 1];
        place -= 1;
    }
    entries[place] = entry;
}
