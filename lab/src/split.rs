//! Dividing rows into training and test sets.
