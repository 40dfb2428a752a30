/// Makes a headline of "crème".
///
/// ```
/// assert_eq!(shop::text::shout("sale"), "SALE!");
/// ```
pub fn shout(words: &str) -> String {
    format!("{}!", words.to_uppercase())
}
