use shop::money::total;

#[test]
fn adds_up() {
    assert_eq!(total(&[250, 175]), 425);
}
