package main
import ("github.com/spf13/cobra";"github.com/erpclerk/erpclerk/internal/config")
func demoCommand(*settings) *cobra.Command {return &cobra.Command{Use:"demo"}}
func startDemo() ([]*config.Site, config.Env, func(), error) {panic(0)}
