//! Tables of text cells, and how their columns should be read.
