//! The plain genetic algorithm against every control, with and without retraining, over 15
//! generations of 10 on the Valero function (a reconstruction, not checked against its paper).
//!
//! `cargo run --release --example valero`

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use clap::{Parser, ValueEnum};
use experiments::{PLOTS, Result, save_panels};
use runner::benchmark::{
    self, Benchmark, Comparison, Contender, Control, Entrant, Paired, View, quartiles,
};
use runner::oracle::Builtin;
use runner::plot::{Chart, Colour};

/// The generations after which the contenders are tested against each other.
const CHECKPOINTS: [usize; 3] = [5, 10, 15];

#[derive(Parser)]
struct Arguments {
    #[arg(long, default_value_t = 40)]
    seeds: usize,
    /// The folder for the plots.
    #[arg(long, default_value = PLOTS)]
    out: PathBuf,
}

fn main() -> Result {
    let Arguments { seeds, out } = Arguments::parse();
    std::fs::create_dir_all(&out)?;
    let settings = benchmark::campaign_on(Builtin::Valero)?;
    let contenders = Contender::each(Control::value_variants(), &[true, false]);
    let comparison = Benchmark::new(settings, contenders, seeds, out.clone())?
        .run(&AtomicBool::new(false), |_| {})?;

    println!("{comparison}");
    for control in [Control::None, Control::Best] {
        print_duels(&comparison, entrant(&comparison, control, true));
    }
    for (file, view) in [
        ("valero-evaluations.svg", View::Evaluations),
        ("valero-generations.svg", View::Generations),
    ] {
        let controls =
            Control::value_variants().iter().filter(|&&control| control != Control::None);
        save_panels(
            &out.join(file),
            3,
            controls.map(|&control| panel(&comparison, control, view)),
        )?;
    }
    Ok(std::fs::write(out.join("valero-final.svg"), comparison.final_chart().svg())?)
}

fn entrant(comparison: &Comparison, control: Control, retrain: bool) -> &Entrant {
    let mut entrants = comparison.entrants.iter();
    entrants
        .find(|entrant| entrant.contender == Contender { control, retrain })
        .expect("every contender was run")
}

fn print_duels(comparison: &Comparison, rival: &Entrant) {
    println!(
        "\nMedian, and seeds won:lost (p) against {}, after generations {CHECKPOINTS:?}",
        rival.contender
    );
    for entrant in &comparison.entrants {
        let duel = |generation| {
            let [own, rivals] = [entrant, rival]
                .map(|it| it.after(generation).map(|step| step.so_far).collect::<Vec<_>>());
            let median = quartiles(own.iter().copied())[1];
            let paired = Paired::of(own.into_iter().zip(rivals));
            format!("  {median:5.1} {:2}:{:<2} ({:.3})", paired.won, paired.lost, paired.p_value())
        };
        println!("{:36}{}", entrant.contender, CHECKPOINTS.map(duel).concat());
    }
}

fn panel(comparison: &Comparison, control: Control, view: View) -> Chart {
    let mut chart = comparison.axes(&format!("{control}: medians and quartiles"), view);
    chart.y = chart.y.spanning(325.0, 550.0);
    for (name, control, retrain, colour) in [
        ("plain GA", Control::None, true, Colour::GREY),
        ("not retrained", control, false, Colour::RED),
        ("retrained", control, true, Colour::BLUE),
    ] {
        let curve = comparison.curve(entrant(comparison, control, retrain), name, view);
        chart.series.extend(curve.map(|series| series.coloured(colour)));
    }
    chart
}
