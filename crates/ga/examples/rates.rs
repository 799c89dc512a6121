//! Times each job of the crate on small and large spaces, on one thread:
//! `cargo run --release -p ga --example rates`. `pymoo_rate.py` beside it times pymoo on the first.

use std::hint::black_box;
use std::time::Instant;

use ga::{Domain, GaSettings, MixtureSpec, RuleSpec, Space, SpaceSpec, VariableSpec};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

const POPULATION: usize = 100;
const GENERATIONS: usize = 200;

fn main() {
    println!(
        "{:24}{:>14}{:>11}{:>11}{:>10}{:>10}{:>10}",
        "", "individuals/s", "sample µs", "nudge µs", "new ms", "list ms", "size ms"
    );
    let cases = [
        ("10 variables", SpaceSpec { variables: variables(10), ..SpaceSpec::default() }),
        ("5 components", mixed(mixture("c", 5, None), [])),
        ("6 of 11 components", mixed(mixture("c", 11, Some(6)), [])),
        ("50 columns, 5 rules", catalyst()),
        (
            "8 components, equality",
            mixed(mixture("c", 8, None), ["30*c0 + 45*c1 + 61*c2 + 7*c3 == 20".into()]),
        ),
        ("8 of 500, 200 rules", mixed(mixture("c", 500, Some(8)), many_rules())),
        ("any of 500, 200 rules", mixed(mixture("c", 500, None), many_rules())),
    ];
    for (name, spec) in cases {
        time_space(name, spec);
    }

    let clashing =
        ["c3 + c4 + c5 >= 0.5", "c6 + c7 + c8 >= 0.3", "c9 + c10 >= 0.21"].map(String::from);
    let impossible =
        Space::new(mixed(mixture("c", 500, Some(8)), many_rules().chain(clashing))).unwrap();
    let proof = seconds(|| impossible.sample(1, &mut ChaCha8Rng::seed_from_u64(1)).unwrap_err());
    println!("naming a clash among 500 components and 203 rules: {:.0} ms", 1e3 * proof);
}

fn time_space(name: &str, spec: SpaceSpec) {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    let space = Space::new(spec.clone()).unwrap();
    let sample = space.sample(POPULATION, rng).unwrap();
    let sphere = |row: &[f64]| -row.iter().map(|x| (x - 0.3) * (x - 0.3)).sum::<f64>();
    let evolution =
        seconds(|| GaSettings::default().evolve(&space, POPULATION, GENERATIONS, sphere, rng));
    let nudge_all = |rng: &mut ChaCha8Rng| {
        Vec::from_iter(sample.iter().map(|recipe| space.nudge(recipe, 0.1, rng)))
    };
    println!(
        "{name:24}{:14.0}{:11.2}{:11.2}{:10.2}{:10.2}{:10.2}",
        (POPULATION * (GENERATIONS + 1)) as f64 / evolution,
        1e6 * seconds(|| space.sample(POPULATION, rng)) / POPULATION as f64,
        1e6 * seconds(|| nudge_all(rng)) / POPULATION as f64,
        1e3 * seconds(|| Space::new(spec.clone())),
        1e3 * seconds(|| space.list(20_000)),
        1e3 * seconds(|| space.size(rng)),
    );
}

/// The median of five runs.
fn seconds<T>(mut job: impl FnMut() -> T) -> f64 {
    let mut times = [(); 5].map(|()| {
        let start = Instant::now();
        black_box(job());
        start.elapsed().as_secs_f64()
    });
    times.sort_by(f64::total_cmp);
    times[2]
}

fn variables(count: usize) -> Vec<VariableSpec> {
    (0..count).map(|i| VariableSpec::new(&format!("x{i}"), Domain::continuous(0.0, 1.0))).collect()
}

/// With `most` components present it is dosed in steps of 0.01, and otherwise continuous.
fn mixture(name: &str, size: usize, most: Option<usize>) -> MixtureSpec {
    let components: Vec<String> = (0..size).map(|i| format!("{name}{i}")).collect();
    MixtureSpec {
        present: most.map(|most| (1, most)),
        min: most.map(|_| 0.02),
        step: most.map(|_| 0.01),
        ..MixtureSpec::new(name, &components, 1.0)
    }
}

fn mixed(mixture: MixtureSpec, rules: impl IntoIterator<Item = String>) -> SpaceSpec {
    let rules = rules.into_iter().map(|text| RuleSpec::new("rule", &text)).collect();
    SpaceSpec { variables: Vec::new(), mixtures: vec![mixture], rules }
}

fn catalyst() -> SpaceSpec {
    let rules = [
        "c0 + c1 + c2 + c3 + c4 + c5 <= 0.5",
        "x0 - x1 >= 0.1",
        "if s == '2' then x0 <= 0.5",
        "not (has(c6) and has(c7))",
        "count(p0, p1, p2, p3, p4) <= 1",
    ];
    let mut spec = mixed(mixture("c", 24, Some(4)), rules.map(String::from));
    spec.mixtures.push(mixture("p", 20, Some(2)));
    spec.variables = variables(4);
    spec.variables.push(VariableSpec::new("s", Domain::choices(&[1, 2, 3, 4, 5, 6, 7, 8])));
    spec.variables.push(VariableSpec::new("t", Domain::choices(&[1, 2, 3])));
    spec
}

fn many_rules() -> impl Iterator<Item = String> {
    (0..200).map(|i| match i % 4 {
        0 => format!("not (has(c{i}) and has(c{}))", i + 200),
        1 => format!("count(c{i}, c{}, c{}) <= 2", i + 150, i + 250),
        2 => format!("if has(c{i}) then c{} <= 0.1", i + 1),
        _ => format!("c{i} + 2*c{} + c{} <= 0.6", i + 100, i + 300),
    })
}
