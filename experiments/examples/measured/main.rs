//! How well measured results are predicted, by the size of the training set, the minimum cluster
//! size and the type of model. DATA_FOLDER holds wgs.csv and oer_3496.csv.
//!
//! `cargo run --release --example measured -- DATA_FOLDER`

mod data;
mod study;

use std::path::PathBuf;

use clap::Parser;
use experiments::{PLOTS, Result, save_panels};

use self::data::{Data, Split};
use self::study::Study;

#[derive(Parser)]
struct Arguments {
    /// The folder of the measured tables.
    data: PathBuf,
    /// The largest training set. Sizes double from 100.
    #[arg(long, default_value_t = 1600)]
    rows: usize,
    /// The folder for the plots.
    #[arg(long, default_value = PLOTS)]
    out: PathBuf,
}

fn main() -> Result {
    let Arguments { data, rows, out } = Arguments::parse();
    std::fs::create_dir_all(&out)?;
    let mut studies = Vec::new();
    for (title, file, split, scatter) in [
        ("OER plate", "oer_3496.csv", Split::ByRow, Some("predicted-oer.svg")),
        ("WGS by publication", "wgs.csv", Split::ByPublication, Some("predicted-wgs.svg")),
        ("WGS by row", "wgs.csv", Split::ByRow, None),
    ] {
        let study = Study::run(Data::read(title, &data.join(file), split)?, rows)?;
        study.print();
        if let Some(file) = scatter {
            save_panels(&out.join(file), 3, study.scatters())?;
        }
        studies.push(study);
    }
    save_panels(&out.join("learning.svg"), 3, studies.iter().map(Study::by_training_size))?;
    save_panels(&out.join("cluster-size.svg"), 3, studies.iter().map(Study::by_cluster_size))?;
    save_panels(&out.join("model-types.svg"), 3, studies.iter().map(Study::by_model_type))
}
