//! Measures of a classifier.
