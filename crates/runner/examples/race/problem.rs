//! A family of test problems, and one random member with its optimum.

use ga::{Domain, GaSettings, Individual, MixtureSpec, Space, SpaceSpec, VariableSpec};
use rand::SeedableRng;

pub type Random = rand_chacha::ChaCha8Rng;
/// The true value of a row; larger is better.
pub type Response = Box<dyn Fn(&[f64]) -> f64 + Send + Sync>;

#[derive(Clone)]
pub struct Problem {
    pub name: &'static str,
    pub batch: usize,
    pub budget: usize,
    /// The standard deviation of a measurement.
    pub noise: f64,
    pub held_out: bool,
    pub make: fn(&mut Random) -> (SpaceSpec, Response),
}

pub struct Instance {
    pub space: Space,
    pub response: Response,
    /// What the best of 20 random recipes typically gives.
    lucky: f64,
    best_known: f64,
}

impl Problem {
    pub fn new(
        name: &'static str,
        batch: usize,
        budget: usize,
        noise: f64,
        make: fn(&mut Random) -> (SpaceSpec, Response),
    ) -> Self {
        Self { name, batch, budget, noise, held_out: false, make }
    }

    pub fn held_out(self) -> Self {
        Self { held_out: true, ..self }
    }

    pub fn instance(&self, number: u64) -> Instance {
        let rng = &mut Random::seed_from_u64(number);
        rng.set_stream(self.name.bytes().map(u64::from).sum());
        let (spec, response) = (self.make)(rng);
        let space = Space::new(spec).expect("a valid space");
        let judge = |recipes: Vec<ga::Recipe>| -> Vec<Individual> {
            recipes
                .into_iter()
                .map(|recipe| Individual { fitness: response(&space.row(&recipe)), recipe })
                .collect()
        };
        let sample = judge(space.sample(2000, rng).expect("a possible space"));
        let mut values: Vec<f64> = sample.iter().map(|individual| individual.fitness).collect();
        values.sort_by(f64::total_cmp);
        let ga = GaSettings::default();
        let mut evolve = |founders: &[Individual]| {
            let mut population = founders.to_vec();
            for _ in 0..80 {
                let children = judge(ga.offspring(&space, &population, 100, rng));
                population = ga.survivors(population, children, 50);
            }
            population[0].fitness
        };
        let best_known = sample.chunks(500).map(&mut evolve).fold(f64::MIN, f64::max);
        Instance { space, response, lucky: values[1900], best_known }
    }
}

impl Instance {
    /// 1 for a lucky random recipe, 0 for the best known.
    pub fn regret(&self, value: f64) -> f64 {
        (self.best_known - value) / (self.best_known - self.lucky)
    }
}

fn variables(prefix: &str, domains: impl Iterator<Item = Domain>) -> Vec<VariableSpec> {
    domains
        .enumerate()
        .map(|(index, domain)| VariableSpec {
            name: format!("{prefix}{index}"),
            domain,
            when: None,
        })
        .collect()
}

/// Variables from 0 to 1.
pub fn numbers(count: usize, step: Option<f64>) -> Vec<VariableSpec> {
    variables("x", (0..count).map(|_| Domain::Range { min: 0.0, max: 1.0, step, log: false }))
}

pub fn labels(sizes: &[usize]) -> Vec<VariableSpec> {
    variables(
        "label",
        sizes
            .iter()
            .map(|&size| Domain::Choices((0..size).map(|choice| format!("c{choice}")).collect())),
    )
}

/// Up to `most` of `size` components, which sum to 1.
pub fn mixture(
    name: &str,
    size: usize,
    most: usize,
    min: Option<f64>,
    step: Option<f64>,
) -> MixtureSpec {
    let components = (0..size).map(|index| format!("{name}{index}")).collect();
    MixtureSpec {
        name: name.into(),
        components,
        total: (1.0, 1.0),
        present: Some((1, most)),
        min,
        max: None,
        own_min: Default::default(),
        own_max: Default::default(),
        step,
    }
}

pub fn space(variables: Vec<VariableSpec>, mixtures: Vec<MixtureSpec>) -> SpaceSpec {
    SpaceSpec { variables, mixtures, rules: Vec::new() }
}
