//! Reading tables, matrices, images and text from files. The format, encoding and layout are worked
//! out from the content, and [`ReadOptions`] can override each guess. `dispatch.rs` picks the
//! reader.

mod arff;
mod array;
mod blocks;
mod card;
mod collection;
mod corpus;
mod dataset;
mod decode;
mod delimited;
pub mod dictionary;
mod dispatch;
mod example;
mod folder;
mod header;
mod headings;
mod idx;
mod images;
mod json_lines;
mod label_file;
mod labels;
mod layout;
mod lines;
mod matrix_market;
mod merged;
mod model_file;
mod npy;
mod npz;
mod options;
#[cfg(feature = "parquet")]
mod parquet;
mod parts;
mod pipe;
mod record;
mod rows;
mod shapes;
mod sheet;
mod sniff;
pub(crate) mod source;
mod sparse;
mod svmlight;
pub(crate) mod temporary;
mod ten_x;
#[cfg(test)]
mod tests;
mod transposed;
mod two_threads;
mod zipped;

pub use crate::dataset::Input;
pub(crate) use blocks::{Blocks, refuse_blocks_of_files};
pub use corpus::text;
pub use decode::decode;
pub use dispatch::{read, read_bytes};
pub(crate) use dispatch::{read_blocks, read_explained, read_parts};
pub use folder::tables;
pub(crate) use label_file::{for_each_label, labels_for};
pub(crate) use labels::LabelCount;
pub use options::{Format, ReadOptions, Separator};
pub(crate) use parts::Parts;
pub(crate) use pipe::Arrival;
pub use pipe::Pipe;
pub(crate) use source::name_of;
pub(crate) use svmlight::NO_ZERO_INDEX;
