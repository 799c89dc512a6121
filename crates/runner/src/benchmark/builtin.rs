//! The campaigns that `runner benchmark NAME` runs, which need no file.

use std::path::Path;

use serde_json::{Value, json};

use crate::Result;
use crate::config::Settings;
use crate::oracle::Builtin;

/// A campaign of 15 batches of 10 on a builtin function, with GENACAT's light settings. Its
/// controls pick by the model's mean, and stall on the default model, whose mean peaks at the best
/// result.
pub fn campaign_on(builtin: Builtin) -> Result<Settings> {
    let mut file = match builtin {
        Builtin::Valero => json!({
            "objectives": { "activity": { "goal": "maximize" } },
            "mixtures": { "shares": { "components": ["x1", "x2", "x3", "x4", "x5"], "total": 1 } },
        }),
        Builtin::Hartmann6 => {
            let unit = |i| (format!("x{i}"), json!({ "min": 0, "max": 1 }));
            json!({
                "objectives": { "value": { "goal": "minimize" } },
                "variables": Value::from_iter((1..=6).map(unit)),
            })
        }
        Builtin::Catalyst => json!({
            "objectives": { "yield": { "goal": "maximize" } },
            "variables": {
                "support": { "choices": ["Al2O3", "SiO2", "TiO2", "ZrO2"] },
                "temperature": { "min": 300, "max": 800, "step": 10 },
            },
            "mixtures": { "metals": {
                "components": ["Pt", "Pd", "Rh", "Ir", "Ru", "Au", "Ag", "Ni", "Co", "Cu"],
                "total": 1, "present": [1, 4], "min": 0.02, "step": 0.01,
            } },
        }),
    };
    file["name"] = builtin.to_string().into();
    file["seed"] = 1.into();
    file["budget"] = json!({ "batch": 10, "evaluations": 150 });
    file["oracle"] = json!({ "builtin": builtin.to_string() });
    let mut settings = Settings::from_json(file, Path::new("."))?;
    settings.strategy = control::Strategy::light_genacat();
    Ok(settings)
}
