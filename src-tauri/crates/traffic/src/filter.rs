//! The one filter language of the window and of `mcplumb log`.

mod condition;
mod fields;
mod suggest;

use mcplumb_findings::Result;
use sqlx::{QueryBuilder, Sqlite};

use self::condition::Condition;
use self::fields::FilterField;
pub use self::suggest::Suggestion;

/// Either of these before a word negates it.
const NEGATIONS: [char; 2] = ['-', '!'];

#[derive(Clone, Default)]
pub struct Filter {
    /// They must all hold.
    terms: Vec<Term>,
    typed: String,
}

/// One word of a filter.
#[derive(Clone)]
struct Term {
    is_negated: bool,
    /// One of them must hold.
    alternatives: Vec<Condition>,
}

impl Filter {
    pub fn parse(filter: &str) -> Result<Self> {
        let terms = words(filter).iter().map(|word| Term::parse(word)).collect::<Result<_>>()?;
        Ok(Self { terms, typed: filter.trim().to_owned() })
    }

    /// None for the filter that lets everything through.
    pub fn as_typed(&self) -> Option<&str> {
        if self.terms.is_empty() { None } else { Some(&self.typed) }
    }

    /// The texts that an exchange must hold.
    pub(crate) fn words(&self) -> impl Iterator<Item = &str> {
        self.terms.iter().filter_map(|term| match term.alternatives.as_slice() {
            [Condition::Search(text)] if !term.is_negated => Some(text.as_str()),
            _ => None,
        })
    }

    /// Continues a WHERE clause in which `e` is the exchange.
    pub(crate) fn push_to(&self, query: &mut QueryBuilder<Sqlite>) {
        for term in &self.terms {
            query.push(" AND (0");
            for condition in &term.alternatives {
                query.push(" OR ");
                condition.push_to(query);
            }
            query.push(if term.is_negated { ") IS NOT TRUE" } else { ")" });
        }
    }
}

impl Term {
    fn parse(word: &str) -> Result<Self> {
        let (is_negated, word) = match without_negation(word) {
            Some(rest) => (true, rest),
            None => (false, word),
        };
        let Some((field, value)) = field_and_value(word) else {
            let text = unquoted(word).unwrap_or(word);
            return Ok(Self { is_negated, alternatives: vec![Condition::Search(text.to_owned())] });
        };
        // A field that is still being typed filters nothing: "none of no conditions" always holds.
        if value.is_empty() {
            return Ok(Self { is_negated: true, alternatives: Vec::new() });
        }
        let values = match unquoted(value) {
            Some(value) => vec![value],
            None => value.split(',').collect(),
        };
        let mut alternatives = Vec::new();
        for value in values {
            alternatives.extend(field.conditions(value)?);
        }
        Ok(Self { is_negated, alternatives })
    }
}

/// Splits at spaces outside double quotes. A word keeps its quotes, as the mark of plain text.
fn words(filter: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut word = String::new();
    let mut is_in_quotes = false;
    for letter in filter.chars() {
        if letter == '"' {
            is_in_quotes = !is_in_quotes;
        }
        if is_in_quotes || !letter.is_whitespace() {
            word.push(letter);
        } else if !word.is_empty() {
            words.push(std::mem::take(&mut word));
        }
    }
    if !word.is_empty() {
        words.push(word);
    }
    words
}

/// None for a word that is not negated.
fn without_negation(word: &str) -> Option<&str> {
    let rest = word.strip_prefix(NEGATIONS)?;
    // `-32601` is an error code to search for.
    let is_number = rest.starts_with(|letter: char| letter.is_ascii_digit());
    if rest.is_empty() || is_number { None } else { Some(rest) }
}

fn field_and_value(word: &str) -> Option<(&'static FilterField, &str)> {
    let (name, value) = word.split_once([':', '：'])?;
    Some((FilterField::named(name)?, value))
}

/// None unless the whole text is inside one pair of quotes.
fn unquoted(text: &str) -> Option<&str> {
    let inside = text.strip_prefix('"')?.strip_suffix('"')?;
    if inside.contains('"') { None } else { Some(inside) }
}

#[cfg(test)]
mod tests {
    use mcplumb_findings::Code;

    use super::*;

    fn sql(filter: &str) -> String {
        let mut query = QueryBuilder::new("");
        Filter::parse(filter).unwrap().push_to(&mut query);
        query.into_string()
    }

    #[test]
    fn words_must_all_hold_and_commas_give_alternatives() {
        assert_eq!(
            sql("id:1,2  -status:ok"),
            " AND (0 OR e.id = ? OR e.id = ?) AND (0 OR e.status = ?) IS NOT TRUE"
        );
    }

    #[test]
    fn an_error_code_and_a_quoted_field_are_searched_for() {
        assert_eq!(sql("-32601"), sql("32601"));
        assert_eq!(sql(r#""status:ok or not""#), sql("word"));
    }

    #[test]
    fn a_value_that_its_field_does_not_take_is_wrong_usage() {
        for filter in ["status:fine", "since:soon", "slower:x", "id:one", "is:new"] {
            assert_eq!(Filter::parse(filter).err().map(|problem| problem.code), Some(Code::Usage));
        }
    }
}
