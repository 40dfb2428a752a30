// Package money reckons in cents.
package money

// Limit is the largest discount, in percent.
var Limit = 50

// Discount takes a percentage off a price.
func Discount(cents, percent int) int {
	if percent > Limit {
		percent = Limit
	}
	return cents - cents*percent/100
}

// Total adds up prices.
func Total(prices []int) int {
	sum := 0
	for _, price := range prices {
		sum += price
	}
	return sum
}
