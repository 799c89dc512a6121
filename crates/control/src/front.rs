//! The Pareto front, by a k-d tree in which each node knows the best gains below it.

use crate::Objective;
use crate::objective::gains;

/// The rows that keep all limits and that no other such row beats, best in the first goal first.
/// Of rows with equal gains, the first stands for all.
pub fn front(objectives: &[Objective], outcomes: &[&[f64]]) -> Vec<usize> {
    let with_gains = |(index, row): (usize, &&[f64])| Some((index, gains(objectives, row)?));
    let mut rows: Vec<(usize, Vec<f64>)> =
        outcomes.iter().enumerate().filter_map(with_gains).collect();
    rows.sort_by(|a, b| b.1.partial_cmp(&a.1).expect("gains are numbers"));
    rows.dedup_by(|a, b| a.1 == b.1);
    let mut tree: Vec<Node> =
        rows.iter().map(|(_, gains)| Node { gains, best: gains.clone() }).collect();
    arrange(&mut tree, 0);
    rows.iter().filter(|(_, gains)| !is_beaten(&tree, gains)).map(|(index, _)| *index).collect()
}

/// The middle node of a slice is the root of that slice.
struct Node<'a> {
    gains: &'a [f64],
    best: Vec<f64>,
}

fn arrange(tree: &mut [Node], depth: usize) {
    if tree.len() < 2 {
        return;
    }
    let goal = depth % tree[0].gains.len();
    let (below, root, above) =
        tree.select_nth_unstable_by(tree.len() / 2, |a, b| a.gains[goal].total_cmp(&b.gains[goal]));
    for side in [below, above].into_iter().filter(|side| !side.is_empty()) {
        arrange(side, depth + 1);
        root.best
            .iter_mut()
            .zip(&side[side.len() / 2].best)
            .for_each(|(best, gain)| *best = best.max(*gain));
    }
}

fn is_beaten(tree: &[Node], gains: &[f64]) -> bool {
    let middle = tree.len() / 2;
    let reaches = |other: &[f64]| other.iter().zip(gains).all(|(a, b)| a >= b);
    tree.get(middle).is_some_and(|root| {
        reaches(&root.best)
            && (reaches(root.gains) && root.gains != gains
                || is_beaten(&tree[middle + 1..], gains)
                || is_beaten(&tree[..middle], gains))
    })
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;
    use crate::Goal;

    #[test]
    fn the_front_is_what_brute_force_finds() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(0);
        let goals = [Goal::Maximize, Goal::Match(0.5), Goal::Minimize];
        for count in 1..=3 {
            let objective =
                |&goal| Objective { goal: Some(goal), at_most: Some(0.9), ..Objective::default() };
            let objectives: Vec<Objective> = goals[..count].iter().map(objective).collect();
            let mut rows: Vec<Vec<f64>> =
                (0..80).map(|_| (0..count).map(|_| rng.random()).collect()).collect();
            rows[7][0] = f64::NAN;
            let allowed = |row: &[f64]| row.iter().all(|&value| value <= 0.9);
            let beats = |a: &[f64], b: &[f64]| {
                (0..count).all(|j| goals[j].gain(a[j]) > goals[j].gain(b[j]))
            };
            let unbeaten = |&i: &usize| {
                allowed(&rows[i]) && !rows.iter().any(|row| allowed(row) && beats(row, &rows[i]))
            };
            let mut found = front(&objectives, &rows.iter().map(Vec::as_slice).collect::<Vec<_>>());
            found.sort_unstable();
            assert_eq!(found, (0..80).filter(unbeaten).collect::<Vec<_>>());
        }
    }
}
