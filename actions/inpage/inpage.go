// Package inpage holds the TypeScript that runs in pages, bundled. It imports nothing.
package inpage

import _ "embed"

//go:generate go run ./gen

// Hook runs in each frame's main world, where it can see the page's timers, requests and listeners.
//
//go:embed dist/hook.js
var Hook string

// Script runs in an isolated world. It finds captions, reads tables and waits.
//
//go:embed dist/script.js
var Script string
