package journal

import (
	"slices"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/yoriai/yoriai/internal/config"
	"github.com/yoriai/yoriai/internal/plan"
	"github.com/yoriai/yoriai/subjects"
)

// Duties say what a NATS user does, and so which subjects it uses.
type Duties struct {
	Router, Aggregator bool
	// Workers are of the agents whose tasks it takes.
	Workers []Worker
	// Callers are those that it is: it asks, and reads their durable consumers.
	Callers []string
	// Served are the callers for whom it asks as a gateway.
	Served []string
	// Relayed are likewise, but it reads their answers through the Relay of that name.
	Relay   string
	Relayed []string
	// Operator asks as anyone, reads runs, keeps workflows and removes cards.
	Operator bool
}

// Worker is what permissions depend on of an agent.
type Worker struct {
	Agent string
	// Subject is where a service listens.
	Subject string
	// Genie says that it keeps notes of its quota and its conversations.
	Genie bool
}

func (d Duties) plans() bool { return d.Router || d.Aggregator }

// usesStreams is false for a gateway of HTTP alone, which needs no more than its callers have.
func (d Duties) usesStreams() bool { return d.plans() || len(d.Workers)+len(d.Relayed) > 0 }

// Rights are the subjects that a NATS user must be allowed, but for its inbox.
type Rights struct {
	Publish, Subscribe []string
	// untried are those of Publish on which a probe could have an effect, or prove nothing.
	untried []string
}

func (r *Rights) publish(subjects ...string)   { r.Publish = append(r.Publish, subjects...) }
func (r *Rights) subscribe(subjects ...string) { r.Subscribe = append(r.Subscribe, subjects...) }

func (r *Rights) publishUntried(subject string) {
	r.Publish, r.untried = append(r.Publish, subject), append(r.untried, subject)
}

// Rights gives what a restricted user with these duties needs, and no more.
func (j *Journal) Rights(duties Duties) Rights { return j.withDomain(j.rights(duties)) }

// OwnerRights gives what Create needs, or the nats command in its place.
func (j *Journal) OwnerRights() Rights {
	r := Rights{Publish: []string{j.api("INFO")}}
	for _, stream := range j.allStreams() {
		r.publish(j.api("STREAM.INFO", stream.Name), j.api("STREAM.CREATE", stream.Name), j.api("STREAM.UPDATE", stream.Name))
	}
	for _, stream := range j.consumed() {
		r.publish(j.api("CONSUMER.INFO", stream, "*"), j.api("CONSUMER.CREATE", stream, ">"))
	}
	return j.withDomain(r)
}

// consumed are the streams that have consumers.
func (j *Journal) consumed() []string {
	return []string{j.stream("QUESTIONS"), j.stream("TASKS"), j.Names.AnswerStream()}
}

// withDomain allows each subject of the API in both forms. A server of the domain itself takes the
// domain out before it looks at permissions, and any other leaves it in.
func (j *Journal) withDomain(r Rights) Rights {
	for _, subject := range r.Publish {
		r.publish(j.withoutDomain(subject))
	}
	r.Publish, r.Subscribe = broadest(r.Publish), broadest(r.Subscribe)
	return r
}

// broadest leaves out the subjects that another covers with a *.
func broadest(list []string) []string {
	list = sortedSet(list)
	return slices.DeleteFunc(slices.Clone(list), func(subject string) bool {
		return slices.ContainsFunc(list, func(other string) bool {
			return other != subject && slices.EqualFunc(strings.Split(other, "."), strings.Split(subject, "."), func(wide, narrow string) bool {
				return wide == narrow || (wide == "*" && narrow != ">")
			})
		})
	})
}

func (j *Journal) withoutDomain(subject string) string {
	rest, found := strings.CutPrefix(subject, j.api())
	if !found || strings.HasPrefix(rest, "$KV.") {
		return rest
	}
	return jetstream.DefaultAPIPrefix + rest
}

func sortedSet(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }

// lanesOf gives the consumers that the duties take from.
func (j *Journal) lanesOf(duties Duties) (lanes []Lane) {
	var queues []Queue
	if duties.Router {
		queues = append(queues, j.Questions(), j.Unplanned(), j.Tasks(plan.NodeRunner))
	}
	if duties.Aggregator {
		queues = append(queues, j.Results(), j.Unanswered(), j.Tasks(plan.Combiner))
	}
	for _, worker := range duties.Workers {
		queues = append(queues, j.Tasks(worker.Agent))
	}
	for _, caller := range duties.Callers {
		queues = append(queues, j.Answers(caller))
	}
	for _, caller := range duties.Relayed {
		queues = append(queues, j.Relay(duties.Relay, caller))
	}
	for _, queue := range queues {
		lanes = append(lanes, queue.Lanes...)
	}
	return lanes
}

func (j *Journal) rights(duties Duties) Rights {
	var r Rights
	for _, l := range j.lanesOf(duties) {
		name := l.config.Durable
		r.publish(j.api("CONSUMER.INFO", l.stream, name), j.api("CONSUMER.MSG.NEXT", l.stream, name), "$JS.ACK."+l.stream+"."+name+".>")
	}
	if duties.plans() {
		j.grantPlanning(&r)
	}
	if duties.Router {
		j.grantRouter(&r)
	}
	if duties.Aggregator {
		j.grantTasks(&r, plan.Combiner)
		// It stores the failures of tasks that nobody finished, and withdraws those.
		r.publish(j.stepSubject(anyRun, string(Answered)), j.runSubject(anyRun, "result", "*", "*", "*"), j.StopSubject("*"),
			j.api("STREAM.MSG.GET", j.stream("TASKS")), j.api("STREAM.MSG.DELETE", j.stream("TASKS")))
	}
	for _, worker := range duties.Workers {
		j.grantWorker(&r, worker)
	}
	for _, caller := range slices.Concat(duties.Callers, duties.Served, duties.Relayed) {
		j.grantAsking(&r, caller)
	}
	if len(duties.Served)+len(duties.Relayed) > 0 {
		r.publish(j.Names.Workflow(subjects.List), j.Names.Workflow(subjects.Show))
	}
	if len(duties.Relayed) > 0 {
		for _, shelf := range []Shelf{j.Notes(), j.Kept(), j.Lasting()} {
			j.grantNotes(&r, shelf, duties.Relay+".>")
		}
	}
	if duties.Operator {
		j.grantOperator(&r)
	}
	return r
}

// grantPlanning is for routers and aggregators alike.
func (j *Journal) grantPlanning(r *Rights) {
	for _, stream := range j.allStreams() {
		r.publish(j.api("STREAM.INFO", stream.Name))
	}
	for _, stream := range []string{j.Names.AnswerStream(), j.cardsBucket().stream(), j.bucket().Name} {
		r.publish(j.api("STREAM.MSG.GET", stream))
	}
	for lane := range plan.Lanes {
		r.publish(j.stepSubject(anyRun, moreToken(lane), "*"))
	}
	r.publish(j.api("DIRECT.GET", j.Names.AnswerStream()))
	r.publishUntried(j.api("STREAM.PURGE", j.bucket().Name))
	r.subscribe(j.CardsSubject())
}

func (j *Journal) grantRouter(r *Rights) {
	j.grantTasks(r, plan.NodeRunner)
	j.grantNotes(r, j.Notes(), "planning.*")
	j.grantNotes(r, j.threads(), "*")
	r.publish(j.stepSubject(anyRun, string(Planned), "*"), j.stepSubject(anyRun, string(Cancelled)),
		j.subject("task", "*", "*", "*", "*", "*", "*"), j.LookSubject("*"), j.api("CONSUMER.INFO", j.stream("TASKS"), "*"),
		j.api("CONSUMER.INFO", j.Names.AnswerStream(), "*"), j.api("STREAM.MSG.GET", j.workflowsBucket().stream()), j.putSubject(j.workflowsBucket(), "*"),
		// It asks for those who send a request, and repeats the answer to a repeated question.
		j.Names.Ask("*"), j.Names.Get("*"), j.Names.Answer("*", "*"))
	// Its replies, which allow_responses may cover instead. Those to other accounts go through _R_.
	r.publishUntried(config.Inbox(">"))
	r.publishUntried("_R_.>")
	for _, subject := range j.endpoints() {
		r.subscribe(subject(""), subject("*"))
	}
	r.subscribe(j.Names.Answer("*", "*"), j.Names.Progress(plan.Nested, "*"), j.Names.Workflow("*"), j.StandingSubject(), j.RoomSubject(),
		"$SRV.*", "$SRV.*."+j.Names.Root(), "$SRV.*."+j.Names.Root()+".*")
}

func (j *Journal) endpoints() []func(caller string) string {
	n := j.Names
	return []func(string) string{n.Request, n.Get, n.Cancel, n.Agents, n.Runs, n.Rows}
}

// grantTasks is for doing an agent's tasks.
func (j *Journal) grantTasks(r *Rights, agent string) {
	r.publish(j.runSubject(anyRun, "result", "*", agent, "*"), j.Names.Progress("*", "*"), j.chunkSubject("*"), "$O."+j.bucketName()+".M.*")
	r.subscribe(j.StopSubject(agent))
}

func (j *Journal) grantWorker(r *Rights, worker Worker) {
	j.grantTasks(r, worker.Agent)
	cards := j.cardsBucket()
	r.publish(j.api("STREAM.INFO", cards.stream()), j.putSubject(cards, CardKey(worker.Agent)+".*"), j.CardsSubject(), j.Names.Rows("*"), j.RoomSubject())
	r.subscribe(j.LookSubject(worker.Agent))
	if worker.Subject != "" {
		r.publishUntried(worker.Subject)
	}
	if worker.Genie {
		j.grantNotes(r, j.Notes(), "quota.*", "failures.*", "genie.*")
		j.grantNotes(r, j.Kept(), "genie.>")
		r.publish(j.api("STREAM.MSG.DELETE", j.Kept().stream), j.StandingSubject())
	}
}

// grantNotes lets any note of the shelf be read, since a read from the leader does not name it in its subject.
func (j *Journal) grantNotes(r *Rights, shelf Shelf, keys ...string) {
	r.publish(j.api("STREAM.MSG.GET", shelf.stream))
	for _, key := range keys {
		r.publish(shelf.subjectOf(key))
	}
}

func (j *Journal) grantAsking(r *Rights, caller string) {
	for _, subject := range append(j.endpoints(), j.Names.Ask) {
		if r.publish(subject(caller)); caller == subjects.DefaultCaller || caller == "*" {
			r.publish(subject(""))
		}
	}
	r.subscribe(j.Names.Answer(caller, "*"), j.Names.Progress(caller, "*"))
}

func (j *Journal) grantOperator(r *Rights) {
	j.grantAsking(r, "*")
	cards := j.cardsBucket()
	for _, stream := range j.allStreams() {
		r.publish(j.api("STREAM.INFO", stream.Name))
	}
	for _, stream := range j.consumed() {
		r.publish(j.api("CONSUMER.INFO", stream, "*"))
	}
	r.publish(j.Names.Workflow("*"), j.api("STREAM.MSG.GET", j.Names.AnswerStream()),
		j.api("STREAM.MSG.GET", j.workflowsBucket().stream()), j.putSubject(j.workflowsBucket(), "*"),
		j.api("STREAM.MSG.GET", cards.stream()), j.api("DIRECT.GET", cards.stream(), ">"), j.putSubject(cards, "*.*"), j.CardsSubject())
}

// putSubject is where the client library writes a key.
func (j *Journal) putSubject(bucket keyValue, key string) string {
	if j.settings.Domain != "" {
		return j.api(bucket.subject(key))
	}
	return bucket.subject(key)
}
