package money

import "testing"

func TestTotal(t *testing.T) {
	assertEqual(t, Total([]int{250, 175}), 425)
}
