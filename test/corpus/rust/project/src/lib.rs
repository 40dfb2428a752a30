//! Prices and labels for a café.
pub mod money;
pub mod text;
