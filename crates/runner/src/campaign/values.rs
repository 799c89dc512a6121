//! A row as the journal spells it: numbers, labels as text, and null for NaN.

use std::fmt;

use serde::de::{DeserializeSeed, SeqAccess, Visitor};
use serde::ser::SerializeSeq;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A row, or a list of outcomes, in a journal entry. Make one from a `Vec<f64>`.
#[derive(Clone, Debug, Default)]
pub struct Values {
    pub(super) numbers: Vec<f64>,
    /// The text that stands in the journal in place of some numbers, by rising position.
    pub(super) labels: Vec<(usize, String)>,
}

impl From<Vec<f64>> for Values {
    fn from(numbers: Vec<f64>) -> Self {
        Self { numbers, labels: Vec::new() }
    }
}

impl Values {
    pub(super) fn is_blank(&self) -> bool {
        self.numbers.iter().all(|number| number.is_nan())
    }
}

impl Serialize for Values {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(Some(self.numbers.len()))?;
        let mut labels = self.labels.iter().peekable();
        for (position, &number) in self.numbers.iter().enumerate() {
            match labels.next_if(|(at, _)| *at == position) {
                Some((_, label)) => list.serialize_element(label)?,
                // Most cells of a mixture are 0, and `0` is a third the length of `0.0`.
                None if f64::from(number as i32) == number => {
                    list.serialize_element(&(number as i32))?
                }
                None => list.serialize_element(&number)?,
            }
        }
        list.end()
    }
}

impl<'de> Deserialize<'de> for Values {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut values = Self::default();
        deserializer.deserialize_seq(Row(&mut values))?;
        values.numbers.shrink_to_fit();
        Ok(values)
    }
}

struct Row<'a>(&'a mut Values);

impl<'de> Visitor<'de> for Row<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a list of values")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        while let Some(number) = list.next_element_seed(Cell(self.0))? {
            self.0.numbers.push(number);
        }
        Ok(())
    }
}

/// The next value of a row.
struct Cell<'a>(&'a mut Values);

impl<'de> DeserializeSeed<'de> for Cell<'_> {
    type Value = f64;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<f64, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl Visitor<'_> for Cell<'_> {
    type Value = f64;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a number, a label or null")
    }

    fn visit_f64<E>(self, number: f64) -> Result<f64, E> {
        Ok(number)
    }

    fn visit_i64<E>(self, number: i64) -> Result<f64, E> {
        Ok(number as f64)
    }

    fn visit_u64<E>(self, number: u64) -> Result<f64, E> {
        Ok(number as f64)
    }

    fn visit_unit<E>(self) -> Result<f64, E> {
        Ok(f64::NAN)
    }

    fn visit_str<E>(self, label: &str) -> Result<f64, E> {
        self.0.labels.push((self.0.numbers.len(), label.to_owned()));
        Ok(f64::NAN)
    }
}
