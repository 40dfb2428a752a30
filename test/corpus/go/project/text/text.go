// Package text makes labels.
package text

import "strings"

// Slug joins the words of a title with dashes.
func Slug(title string) string {
	return strings.Join(strings.Fields(strings.ToLower(title)), "-")
}

// Shout makes a headline.
func Shout(words string) string {
	return strings.ToUpper(words) + "!"
}
