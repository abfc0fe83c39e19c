//! One kind of walker's view of the map: its costs, its moves, its regions, and where jumps stop.

pub mod barriers;
pub mod bitboard;
pub mod cell_set;
pub mod flood;
pub mod labels;
pub mod link_graph;
pub mod links;
pub mod metric;
pub mod node;
pub mod overrides;
pub mod regions;
pub mod rules;
pub mod stops;
pub mod view;
pub mod walker_graph;
