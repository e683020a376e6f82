/// `wanted`, or else the first of `wanted`, `separator` and a number from 2 that is not taken.
pub fn free_name(wanted: &str, separator: char, is_taken: impl Fn(&str) -> bool) -> String {
    let mut name = wanted.to_owned();
    let mut number = 1;
    while is_taken(&name) {
        number += 1;
        name = format!("{wanted}{separator}{number}");
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_a_name_only_when_it_is_taken() {
        let is_taken = |name: &str| ["a", "a-2"].contains(&name);
        assert_eq!(free_name("b", '-', is_taken), "b");
        assert_eq!(free_name("a", '-', is_taken), "a-3");
    }
}
