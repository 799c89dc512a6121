//! Tests that type what a user would, at the real binary, each in a folder of its own.

mod amend;
mod ask;
mod changed_file;
mod config;
mod docs;
mod init;
mod journal;
mod lab;
mod predict;
mod sheets;
mod spaces;
mod status;
mod tell;
