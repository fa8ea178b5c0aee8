// Package examples builds the demo ERP's site folder into the binary.
package examples

import "embed"

// Demo holds the folder demo.
//
//go:embed demo
var Demo embed.FS
