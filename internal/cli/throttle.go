package cli

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/weir-sql/weir/internal/diag"
	"github.com/weir-sql/weir/internal/target/embedded"
)

func (p *program) throttleCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "throttle DIR TABLE ROWS",
		Short: "Change how fast a running job reads a table",
		Long: `Throttle limits the job that runs in the state folder DIR to ROWS a second from TABLE.
0 lifts the limit. It replaces the table's 'scan.rate-limit' until that run of weir ends.`,
		Example: "  weir state throttle state/ orders 5000",
		Args:    arguments(3, "a state folder, a table, and the rows a second"),
		RunE: func(_ *cobra.Command, args []string) error {
			rate, err := strconv.ParseInt(args[2], 10, 64)
			if err != nil || rate < 0 {
				return refused(fmt.Errorf("the rows a second must be a whole number, 0 or more, and not %s", diag.Quote(args[2])))
			}
			if err := embedded.RequestThrottle(args[0], args[1], rate); err != nil {
				return failed(err)
			}
			fmt.Fprintln(p.stderr, "note:", embedded.DescribeLimit(args[1], rate))
			return nil
		},
	}
}
