//! Tests that type what a user would, at the real binary, each in a folder of its own.

mod advice;
mod amend;
mod ask;
mod bench;
mod benchmark;
mod browser;
mod changed_file;
#[cfg(unix)]
mod command;
mod config;
#[cfg(unix)]
mod docs;
#[cfg(unix)]
mod edited_oracle;
mod genacat;
mod identity;
mod init;
mod journal;
mod knowledge;
mod lab;
mod mistakes;
mod model;
mod outside;
mod predict;
mod report;
#[cfg(unix)]
mod resume;
#[cfg(unix)]
mod rig;
mod run;
mod search;
mod serve;
mod sheets;
#[cfg(unix)]
mod slurm;
mod spaces;
mod status;
mod tell;
mod windows;
