package pipeline

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/yoriai/yoriai/internal/testenv"
	"github.com/yoriai/yoriai/subjects"
)

func newCluster(t *testing.T) []*node {
	ports := testenv.FreePorts(t, 3)
	var routes []string
	for _, port := range ports {
		routes = append(routes, "nats://127.0.0.1:"+port)
	}
	var nodes []*node
	for i, port := range ports {
		nodes = append(nodes, newNode(t, func(o *server.Options) {
			o.ServerName, o.Routes = fmt.Sprint("n", i), server.RoutesFromStr(strings.Join(routes, ","))
			o.DontListen, o.Host, o.Port = false, "127.0.0.1", server.RANDOM_PORT
			o.Cluster = server.ClusterOpts{Name: "test", Host: "127.0.0.1", Port: must(strconv.Atoi(port)), NoAdvertise: true}
		}))
	}
	eventually(t, "the cluster has a leader", func() bool {
		return slices.ContainsFunc(nodes, func(n *node) bool { return len(n.server.Load().JetStreamClusterPeers()) == len(nodes) })
	})
	return nodes
}

// This test is not parallel: it would starve the others, and they its elections.
func TestAClusterStoresOneAnswerForEachQuestion(t *testing.T) {
	const questions = 200
	nodes := newCluster(t)
	for _, n := range nodes {
		n.run("nats: {replicas: 3}", Options{Custom: agents{"sky": saying("sunny"), "sea": saying("calm")}})
	}
	c, rival := nodes[0].caller(""), nodes[1].caller("")
	if replicas := must(c.js.Stream(c.context(), "YORIAI_RUNS")).CachedInfo().Config.Replicas; replicas != 3 {
		t.Fatalf("the journal has %d replicas", replicas)
	}
	for i := range questions {
		id := fmt.Sprint("q", i)
		// Routers race to open the run, and a cancellation races with its answer.
		check(t, rival.conn.Publish("yoriai.ask", []byte(question(id, "sky", "sea"))))
		eventually(t, "the question is accepted", func() bool {
			_, err := c.js.Publish(t.Context(), "yoriai.ask", []byte(question(id, "sky", "sea")))
			return err == nil
		})
		if i%10 == 0 {
			check(t, rival.conn.PublishRequest("yoriai.cancel", "unheard", []byte(id)))
		}
		if i == questions/2 {
			eventually(t, "the journal's leader steps down", func() bool {
				reply, err := c.conn.Request("$JS.API.STREAM.LEADER.STEPDOWN.YORIAI_RUNS", nil, 5*time.Second)
				return err == nil && decode[server.JSApiStreamLeaderStepDownResponse](t, reply.Data).Success
			})
		}
	}
	c.wantOneAnswerEach(questions)
	for i := range questions {
		if answer := c.await(fmt.Sprint("q", i)); i%10 != 0 || answer.Status != subjects.Cancelled {
			want(t, answer, subjects.Complete, "sunny", "calm")
		}
	}
}
