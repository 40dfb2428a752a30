package money

import "testing"

func TestDiscount(t *testing.T) {
	cases := []struct {
		name                 string
		cents, percent, want int
	}{
		{"a tenth", 2000, 10, 1800},
		{"over the limit", 2000, 80, 1000},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if got := Discount(c.cents, c.percent); got != c.want {
				t.Errorf("got %d, want %d", got, c.want)
			}
		})
	}
}
