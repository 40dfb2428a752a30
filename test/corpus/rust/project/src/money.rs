/// Takes a percentage off a price, half at most.
pub fn discount(cents: u32, percent: u32) -> u32 {
    cents - cents * percent.min(50) / 100
}

/// Adds up prices.
pub fn total(prices: &[u32]) -> u32 {
    prices.iter().sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_a_tenth() {
        assert_eq!(discount(2000, 10), 1800);
    }

    #[test]
    fn stops_at_half() {
        assert_eq!(discount(2000, 80), 1000);
    }
}
