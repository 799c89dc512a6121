//! All trials on one table, and their plots.

use experiments::Result;
use runner::plot::{Axis, Chart, Colour, Series};
use surrogate::ClusterSize::{self, AtLeast};
use surrogate::ModelKind::{self, Forest, Gp, Network};
use surrogate::SurrogateSettings;

use crate::data::{Data, Trial};

type Model = (ModelKind, ClusterSize);

const WHOLE: ClusterSize = ClusterSize::None;
/// The minimum cluster sizes that are tried on every size of training set.
const PUBLISHED: [ClusterSize; 3] = [AtLeast(30), AtLeast(100), WHOLE];
/// Those that are tried on the largest.
const SWEEP: [ClusterSize; 7] =
    [AtLeast(15), AtLeast(30), AtLeast(50), AtLeast(100), AtLeast(200), AtLeast(400), WHOLE];
const TYPES: [(&str, ModelKind); 3] = [("GP", Gp), ("network", Network), ("forest", Forest)];
/// About this many dots keep a scatter readable and its file small.
const DOTS: usize = 400;

pub struct Study {
    data: Data,
    sizes: Vec<usize>,
    trials: Vec<(Model, usize, Trial)>,
}

fn label(clusters: ClusterSize) -> String {
    match clusters {
        AtLeast(size) => size.to_string(),
        _ => "none".into(),
    }
}

fn settings((kind, min_cluster_size): Model) -> SurrogateSettings {
    let light = runner::control::Strategy::light_genacat().surrogate;
    // A lone network or forest has no contest to win, and each fold would cost it a fit.
    let folds = if kind == Gp { light.folds } else { 2 };
    SurrogateSettings { models: vec![kind], min_cluster_size, folds, ..light }
}

impl Study {
    pub fn run(data: Data, most_rows: usize) -> Result<Self> {
        let most_rows = most_rows.min(data.most_training_rows());
        let sizes: Vec<usize> =
            (0..).map(|step| 100 << step).take_while(|&size| size <= most_rows).collect();
        let largest = *sizes.last().ok_or("a training set needs at least 100 rows")?;
        let mut trials = Vec::new();
        for &size in &sizes {
            let clusters = if size == largest { &SWEEP[..] } else { &PUBLISHED };
            let models = clusters.iter().map(|&clusters| (Gp, clusters));
            for model in models.chain([(Network, WHOLE), (Forest, WHOLE)]) {
                trials.push((model, size, data.trial(&settings(model), size)?));
            }
        }
        Ok(Self { data, sizes, trials })
    }

    pub fn print(&self) {
        println!(
            "\n{}\n rows  model    minimum  clusters      R²         MSE     own MSE",
            self.data.title
        );
        for ((kind, minimum), size, Trial { clusters, r2, mse, own_mse, .. }) in &self.trials {
            let (kind, minimum) = (format!("{kind:?}"), label(*minimum));
            println!(
                "{size:5}  {kind:7}  {minimum:>7}  {clusters:8.1}  \
                 {r2:6.3}  {mse:10.3e}  {own_mse:10.3e}"
            );
        }
    }

    fn trial(&self, model: Model, size: usize) -> &Trial {
        let found = self.trials.iter().find(|trial| (trial.0, trial.1) == (model, size));
        &found.expect("every plotted trial was run").2
    }

    /// A row for each published cluster size; a column for the smallest, middle and largest
    /// training set.
    pub fn scatters(&self) -> Vec<Chart> {
        let (y, outcome) = (&self.data.y, &self.data.outcome);
        let (low, high) = (y.min(), y.max());
        let margin = 0.25 * (high - low);
        let scatter = |clusters, size| {
            let trial = self.trial((Gp, clusters), size);
            let shown =
                trial.predicted.iter().map(|value| value.clamp(low - margin, high + margin));
            let dots = y.iter().copied().zip(shown).step_by(y.len().div_ceil(DOTS));
            Chart::new(
                format!("{size} rows, minimum {}: R² {:.2}", label(clusters), trial.r2),
                Axis::linear(format!("measured {outcome}")),
                Axis::linear(format!("predicted {outcome}")).spanning(low - margin, high + margin),
            )
            .with(Series::points("held-out rows", dots).coloured(Colour::BLUE))
            .with(Series::line("perfect", [(low, low), (high, high)]).coloured(Colour::GREY))
        };
        let sizes = [0, 1, 2].map(|half| self.sizes[half * (self.sizes.len() - 1) / 2]);
        PUBLISHED
            .into_iter()
            .flat_map(|clusters| sizes.map(|size| scatter(clusters, size)))
            .collect()
    }

    fn learning_curves(&self, models: [(String, Model); 3]) -> Chart {
        let sizes = Axis {
            label: "training rows".into(),
            ..Axis::names(self.sizes.iter().map(usize::to_string))
        };
        let mut chart =
            Chart::new(self.data.title, sizes, Axis::linear("held-out R², cut off at −1"));
        for (name, model) in models {
            let r2 = self.sizes.iter().map(|&size| self.trial(model, size).r2.max(-1.0));
            chart = chart.with(Series::line(name, (0..).map(f64::from).zip(r2)));
        }
        chart
    }

    pub fn by_training_size(&self) -> Chart {
        self.learning_curves(
            PUBLISHED.map(|clusters| (format!("minimum {}", label(clusters)), (Gp, clusters))),
        )
    }

    pub fn by_model_type(&self) -> Chart {
        self.learning_curves(TYPES.map(|(name, kind)| (name.into(), (kind, WHOLE))))
    }

    pub fn by_cluster_size(&self) -> Chart {
        let size = self.sizes[self.sizes.len() - 1];
        let curve = |name, error: fn(&Trial) -> f64| {
            let errors = SWEEP.map(|clusters| error(self.trial((Gp, clusters), size)));
            Series::line(name, (0..).map(f64::from).zip(errors))
        };
        let sizes = Axis { label: "minimum cluster size".into(), ..Axis::names(SWEEP.map(label)) };
        Chart::new(
            format!("{}, {size} rows", self.data.title),
            sizes,
            Axis::linear(format!("MSE of {}", self.data.outcome)),
        )
        .with(curve("held-out rows", |trial| trial.mse))
        .with(curve("own cross-validation", |trial| trial.own_mse))
    }
}
