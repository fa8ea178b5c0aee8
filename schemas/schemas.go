// Package schemas holds the JSON Schemas of site, flow and policy files, for editors and for the manual.
package schemas

import "embed"

// Files are the schemas, each named after its kind of file.
//
//go:embed *.json
var Files embed.FS

// Folder is where a site folder keeps its copy.
const Folder = ".schemas"

// Line starts a YAML file of a site folder, and leads an editor to the schema of its kind.
func Line(kind string) string {
	return "# yaml-language-server: $schema=" + Folder + "/" + kind + ".json\n"
}
