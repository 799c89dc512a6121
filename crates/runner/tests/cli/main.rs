//! Tests that type what a user would, at the real binary, each in a folder of its own.

mod lab;
