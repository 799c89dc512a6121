//! `runner check`

use super::{Context, notify};
use crate::Result;

pub fn run(context: &Context) -> Result<()> {
    let campaign = context.read()?;
    let checked = campaign.check()?;
    say!("{checked}");
    notify(&checked.notices);
    Ok(())
}
