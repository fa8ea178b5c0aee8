package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/erpclerk/erpclerk/internal/service"
)

func storeCommand(s *settings) *cobra.Command {
	command := &cobra.Command{Use: "store", Short: "Move the store"}
	command.AddCommand(&cobra.Command{
		Use:     "copy",
		Short:   "Copy the SQLite store in --data, whole, into the empty PostgreSQL database at --database",
		Example: "  erpclerk store copy --data /var/lib/erpclerk --database postgres://erpclerk@db/erpclerk",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			counts, err := service.CopyStore(command.Context(), s.data, s.database)
			if err != nil {
				return err
			}
			return s.print(counts, fmt.Sprintf("Copied %d runs, %d tokens, %d entries of the audit, and the secrets and logins.\nEvery node needs the key that sealed those: the same ERPCLERK_KEY, or the same key file.",
				counts["runs"], counts["tokens"], counts["audit"]))
		},
	})
	return command
}
