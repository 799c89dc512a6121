//! `runner model`

use serde_json::Value;

use crate::lab::Lab;

/// A line on the left and a wave on the right, 20 results each, with a gap between them.
fn two_regimes(surrogate: &str) -> Lab {
    let lab = Lab::maximizing(&format!(
        "[variables]\nx = {{ min = 0, max = 100 }}\n[surrogate]\n{surrogate}\n"
    ));
    let line = (0..20).map(|x| format!("{x},{}\n", 2 * x));
    let wave = (80..100).map(|x| format!("{x},{}\n", 20.0 + 15.0 * (f64::from(x) / 2.0).sin()));
    lab.tell(&format!("x,yield\n{}", line.chain(wave).collect::<String>())).succeeds();
    lab
}

fn clusters(lab: &Lab) -> Vec<Value> {
    let all: Value = serde_json::from_str(&lab.run("model --json").succeeds().stdout).unwrap();
    all["yield"].as_array().unwrap().clone()
}

fn ranking(cluster: &Value) -> Vec<(&str, f64)> {
    let standings = cluster["ranking"].as_array().unwrap().iter();
    standings.map(|it| (it["name"].as_str().unwrap(), it["mse"].as_f64().unwrap())).collect()
}

#[test]
fn each_cluster_shows_its_size_hyperparameters_and_ten_best_kernels() {
    let lab = two_regimes("kernels = \"all\"\nmin_cluster_size = 15");
    let journal = lab.read(crate::lab::JOURNAL);
    let shown = lab
        .run("model")
        .succeeds()
        .prints("yield: 40 results in 2 clusters")
        .prints("noise variance");
    let texts: Vec<_> = shown.stdout.split("Cluster ").skip(1).collect();
    assert_eq!(texts.len(), 2);
    for (text, cluster) in texts.iter().zip(clusters(&lab)) {
        let ranking = ranking(&cluster);
        assert!(ranking.len() > 20 && ranking.is_sorted_by_key(|(_, mse)| *mse), "{ranking:?}");
        assert!(text.contains(&format!(": 20 results, modelled by {}\n", ranking[0].0)), "{text}");
        let lines = text.lines().skip_while(|line| !line.contains("RMSE")).skip(1);
        let listed: Vec<_> = lines.map_while(|line| line.split_whitespace().nth(1)).collect();
        assert_eq!(listed, ranking[..10].iter().map(|(name, _)| *name).collect::<Vec<_>>());
    }
    assert_eq!(lab.read(crate::lab::JOURNAL), journal);
}

#[test]
fn a_cluster_can_have_its_own_kernels_under_gpml_names() {
    let lab = two_regimes(
        "kernels = [\"covSEiso\"]\ncluster_kernels = { 2 = [\"covPoly,2\"] }\nmin_cluster_size = 15",
    );
    let clusters = clusters(&lab);
    let names: Vec<_> = clusters.iter().flat_map(ranking).map(|(name, _)| name).collect();
    assert_eq!(names, ["se-iso", "poly2"]);
}

#[test]
fn types_of_model_compete_by_their_error() {
    let lab =
        two_regimes("models = [\"gp\", \"network\", \"forest\"]\nkernels = [\"const\"]\nfolds = 4");
    let clusters = clusters(&lab);
    let ranking = ranking(&clusters[0]);
    assert_eq!((ranking.len(), ranking[2].0), (3, "const"), "{ranking:?}");
    lab.run("model").succeeds().prints("members").prints("network").prints("forest");
}

#[test]
fn too_few_results_are_explained() {
    let lab = Lab::maximizing("cost = { at_most = 3 }\n[variables]\nx = { min = 0, max = 100 }");
    lab.run("model").refuses("no results to fit a model to");
    lab.tell("x,yield\n5,1\n").succeeds();
    lab.run("model")
        .succeeds()
        .prints("too few to cross-validate")
        .warns("`cost` has no result yet");
}
