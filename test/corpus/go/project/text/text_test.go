package text_test

import (
	"fmt"
	"os"
	"testing"

	"example.com/shop/text"
)

func TestSlug(t *testing.T) {
	if got := text.Slug("Crème  Brûlée"); got != "crème-brûlée" {
		t.Errorf("got %q", got)
	}
}

func TestGolden(t *testing.T) {
	want, err := os.ReadFile("testdata/slug.txt")
	if err != nil {
		t.Fatal(err)
	}
	if got := text.Slug("Green Tea") + "\n"; got != string(want) {
		t.Errorf("got %q", got)
	}
}

func ExampleShout() {
	fmt.Println(text.Shout("sale"))
	// Output: SALE!
}
