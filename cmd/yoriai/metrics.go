package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/yoriai/yoriai/internal/client"
	"github.com/yoriai/yoriai/subjects"
)

func metricsCommand() *cobra.Command {
	var f flags
	command := &cobra.Command{
		Use:     "metrics",
		Short:   "List the declared metrics, and what each can be grouped by",
		Example: "  yoriai metrics --demo\n  yoriai metrics --config yoriai.yaml --json",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return f.asCaller(command.Context(), func(c client.Client) error {
				metrics, err := c.Metrics(command.Context())
				if err != nil {
					return err
				}
				if f.json {
					return printJSON(subjects.AgentList{Metrics: metrics})
				}
				printMetrics(metrics)
				return nil
			})
		},
	}
	f.addAsCaller(command)
	return command
}

func printMetrics(metrics []subjects.ListedMetric) {
	out := styleOf(os.Stdout)
	if len(metrics) == 0 {
		fmt.Println("No metrics are declared. Add them under an agent's metrics in yoriai.yaml.")
	}
	for _, metric := range metrics {
		fmt.Println(out.bold(printable(metric.Name)), "=", printable(metric.Definition))
		for _, line := range [][2]string{
			{"about", metric.Description},
			{"called", strings.Trim(metric.Label+", "+strings.Join(metric.Synonyms, ", "), ", ")},
			{"unit", metric.Unit},
			{"target", metric.Target},
			{"by", strings.Join(metric.By, ", ")},
			{"cannot be computed", metric.Problem},
		} {
			if line[1] != "" {
				fmt.Printf("  %s: %s\n", line[0], printable(line[1]))
			}
		}
	}
}
