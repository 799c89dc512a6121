//! The shape of the campaign file. The comments here are what editors show from the JSON Schema.

use std::path::PathBuf;

use indexmap::IndexMap;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;

use super::OracleSettings;
use control::ControlSettings;
use surrogate::Scale;

/// An evocat campaign: what to vary, what to measure, and how much to try.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CampaignFile {
    /// Starts every id, as in hcn-0042. Default: the file's name.
    pub name: Option<String>,
    /// Other defaults for the control, surrogate and ga tables.
    pub preset: Option<Preset>,
    /// The same file, results and seed give the same proposals.
    #[serde(default)]
    pub seed: u64,
    /// A sheet of recipes. Only its rows are proposed.
    #[serde(default, deserialize_with = "super::paths::optional")]
    pub candidates: Option<PathBuf>,
    /// Quantities that follow from the inputs or the outcomes by a formula.
    #[serde(default)]
    #[schemars(with = "Named<Computed>")]
    pub computed: IndexMap<String, Computed>,
    /// Other campaigns and sheets to learn from. They are only read.
    #[serde(default)]
    #[schemars(with = "Named<Related>")]
    pub related: IndexMap<String, Related>,
    /// Rules whose recipes are expected to do better, until results say otherwise.
    #[serde(default)]
    #[schemars(with = "Named<String>")]
    pub hunches: IndexMap<String, String>,
    /// Cheaper measurements. The real one is called "full", and costs 1.
    #[serde(default)]
    #[schemars(with = "Named<Fidelity>")]
    pub fidelities: IndexMap<String, Fidelity>,
    /// What is measured, by column name.
    #[serde(default)]
    #[schemars(with = "Named<Objective>")]
    pub objectives: IndexMap<String, Objective>,
    /// What is varied on its own, by column name.
    #[serde(default)]
    #[schemars(with = "Named<Variable>")]
    pub variables: IndexMap<String, Variable>,
    /// Sets of components whose amounts add up to a total.
    #[serde(default)]
    #[schemars(with = "Named<Mixture>")]
    pub mixtures: IndexMap<String, Mixture>,
    /// Rules that every proposed recipe obeys, such as "30*Pt + 45*Ir <= 25".
    #[serde(default)]
    #[schemars(with = "Named<String>")]
    pub constraints: IndexMap<String, String>,
    /// Recipes that are made again in every block, to show drift and noise.
    #[serde(default)]
    #[schemars(with = "Named<Named<Scalar>>")]
    pub references: IndexMap<String, IndexMap<String, Scalar>>,
    /// How much to ask for, and when to stop.
    #[serde(default)]
    pub budget: Budget,
    /// How a batch is chosen with the model.
    pub control: Option<ControlSettings>,
    /// How the model is learned.
    pub surrogate: Option<surrogate::SurrogateSettings>,
    /// The genetic algorithm.
    pub ga: Option<ga::GaSettings>,
    /// What evaluates the recipes. Leave it out for a laboratory.
    pub oracle: Option<OracleSettings>,
}

type Named<T> = std::collections::BTreeMap<String, T>;

/// A formula, or a table with one. The text alone stands for the table's first key.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("type" = ["object", "string"]))]
pub struct Computed {
    /// Such as "30*Pt + 45*Ir".
    pub formula: String,
    /// Shown behind its values. The batch sheet gives the total of a quantity that has one.
    pub unit: Option<String>,
    /// The decimal places that sheets show.
    pub decimals: Option<u32>,
}

/// Work to learn from. Give `campaign` or `sheet`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Related {
    /// Another campaign's file.
    #[serde(default, deserialize_with = "super::paths::optional")]
    pub campaign: Option<PathBuf>,
    /// A sheet of results.
    #[serde(default, deserialize_with = "super::paths::optional")]
    pub sheet: Option<PathBuf>,
    /// The worksheet to read, if the workbook has several that fit.
    pub worksheet: Option<String>,
    /// A column of which each value is a source of its own.
    pub by: Option<String>,
    /// Their name for each of our columns that they call otherwise.
    #[serde(default)]
    pub columns: Named<String>,
}

/// A cheaper measurement.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Fidelity {
    /// What one costs, as a share of a full measurement.
    pub cost: f64,
    /// Wells in a batch of them. Default: the budget's.
    pub batch: Option<usize>,
}

/// A named set of defaults.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    /// The published GENACAT method.
    Genacat,
}

/// A measured outcome. With neither a goal nor a limit, it is only recorded and predicted.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[serde(expecting = "a table such as { goal = \"maximize\" } or { at_least = 90 }")]
pub struct Objective {
    /// Which way is better. Several goals give a Pareto front.
    pub goal: Option<Goal>,
    /// The value that the goal "match" aims at.
    pub target: Option<f64>,
    /// A recipe that measures less never counts as best.
    pub at_least: Option<f64>,
    /// A recipe that measures more never counts as best.
    pub at_most: Option<f64>,
    /// The least and the largest value that it can have. No prediction leaves them.
    pub range: Option<(f64, f64)>,
    /// Whether it is modelled by differences or by ratios. Default: the data choose.
    pub scale: Option<Scale>,
    /// Shown behind its values.
    pub unit: Option<String>,
    /// The column that has each result's standard deviation.
    pub error: Option<String>,
    /// What counts of a sweep: "best" (the default), "mean", "worst", or one of its values.
    pub over: Option<Scalar>,
}

/// Which way is better.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Goal {
    /// Larger.
    #[serde(alias = "maximise", alias = "max", alias = "maximum")]
    Maximize,
    /// Smaller.
    #[serde(alias = "minimise", alias = "min", alias = "minimum")]
    Minimize,
    /// Nearer to `target`.
    Match,
    /// A test that a recipe must pass. Its cells say yes or no.
    Pass,
}

/// One input. Give `choices`, or `values`, or `min` and `max`.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[serde(expecting = "a table such as { min = 0, max = 1 }, { values = [1, 2] } \
                 or { choices = [\"a\", \"b\"] }")]
pub struct Variable {
    /// Labels, of which a recipe has one.
    pub choices: Option<Vec<Scalar>>,
    /// Numbers, of which a recipe has one.
    pub values: Option<Vec<f64>>,
    /// The lower end of a range.
    pub min: Option<f64>,
    /// The upper end of a range.
    pub max: Option<f64>,
    /// The resolution of a range, counted from `min`. Default: about a millionth of the range.
    pub step: Option<f64>,
    /// How a range is searched and modelled. Default: "linear".
    pub scale: Option<Scale>,
    /// Shown behind its values.
    pub unit: Option<String>,
    /// A rule. Where it does not hold, the variable is switched off and its cell is empty.
    pub when: Option<String>,
    /// All wells of a block have the same value.
    #[serde(default)]
    pub shared: bool,
    /// Every recipe is measured at each of its `values`.
    #[serde(default)]
    pub swept: bool,
    /// It is recorded with the result, and never chosen.
    #[serde(default)]
    pub observed: bool,
    /// A sheet with a row of numbers for each choice, which says which are alike.
    #[serde(default, deserialize_with = "super::paths::optional")]
    pub descriptors: Option<PathBuf>,
    /// For sheets that have a column of 0 and 1 for each choice: their titles, in the choices' order.
    pub flags: Option<Vec<String>>,
    /// The value in the recipes from before this variable was added.
    pub earlier: Option<Scalar>,
}

/// Components whose amounts add up to a total. Each is a column, and 0 where it is absent.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[serde(expecting = "a mixture, under a header with its name such as [mixtures.metals]")]
pub struct Mixture {
    /// The components' names.
    pub components: Vec<String>,
    /// What the amounts add up to, or a range such as [0.5, 2.0]. Default: 1.
    #[serde(default)]
    #[schemars(schema_with = "one_or_two::<f64>")]
    pub total: Option<(f64, f64)>,
    /// How many components are present, or a range such as [1, 3]. Default: any number.
    #[serde(default)]
    #[schemars(schema_with = "one_or_two::<usize>")]
    pub present: Option<(usize, usize)>,
    /// The least amount of a component that is present: a number, or one for each name.
    pub min: Option<ByName>,
    /// The largest amount of a component: a number, or one for each name.
    pub max: Option<ByName>,
    /// For sheets that name a recipe's components in columns such as M1, M2 and M3: their titles.
    pub slots: Option<Vec<String>>,
    /// The titles of the columns that hold the slots' amounts. Without them, each slot counts 1.
    pub amounts: Option<Vec<String>>,
    /// Shown behind the amounts.
    pub unit: Option<String>,
    /// The dosing resolution, counted from 0. Default: about a millionth of the total.
    pub step: Option<f64>,
    /// A sheet with a row of numbers for each component, which says which are alike.
    #[serde(default, deserialize_with = "super::paths::optional")]
    pub descriptors: Option<PathBuf>,
}

/// How much to ask for, and when to stop.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Budget {
    /// Wells in a batch, references included. Default: 8.
    pub batch: Option<usize>,
    /// Recipes to propose in all; imported results are free.
    /// Default: ten batches with an oracle, no limit in a laboratory.
    pub evaluations: Option<usize>,
    /// Wells that share the `shared` variables. Default: the batch.
    pub block: Option<usize>,
    /// Stop once a recipe is this good: a number, or with several goals a number for each name.
    pub target: Option<ByName>,
    /// Stop after this many batches in a row without a gain.
    pub patience: Option<usize>,
    /// The rows and columns of a plate. The batch sheet then names each recipe's well.
    pub plate: Option<(usize, usize)>,
}

/// One number, or a number for each of several names.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a number, or one for each name, as in { a = 90, b = 5 }")]
pub enum ByName {
    /// For all.
    Single(#[serde(deserialize_with = "number")] f64),
    /// For those that are named.
    Named(Named<f64>),
}

/// An untagged enum bypasses the lenient reader, which takes a number in quotes.
fn number<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    let value = serde_json::Value::deserialize(deserializer)?;
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    super::space::number(&text).map_err(serde::de::Error::custom)
}

/// A label or a number.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("type" = ["string", "number", "boolean"]))]
#[serde(transparent)]
pub struct Scalar(pub String);

fn one_or_two<T: JsonSchema>(generator: &mut SchemaGenerator) -> Schema {
    json_schema!({ "anyOf": [generator.subschema_for::<T>(), generator.subschema_for::<[T; 2]>()] })
}
