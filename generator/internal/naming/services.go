package naming

import (
	"slices"
	"strings"
)

const (
	// maxServiceWords bounds a service's name, as in access_context_manager.
	maxServiceWords = 3
	// minFamily is how many resources a service needs if it is also the name of
	// a resource. Fewer, like security_group and its rule, are just a resource.
	minFamily = 5
	// minBranch is how many resources make a longer name a service of its own.
	minBranch = 3
	// minUmbrella is how many resources a word needs to stand for several services.
	minUmbrella = 10
	// minCommon is how many first words a second word follows if it is a common one.
	minCommon = 6
	// minCoinage is the length from which a word is taken for a product's name, like cloudtrail.
	minCoinage = 9
)

var (
	// modifiers are English words that start the names of services and of
	// resources, but name no service alone.
	modifiers = wordSet(`access active advanced ai api app application availability capacity cloud cluster
		confidential custom customer data dedicated default dev digital elastic egress express extended external
		federated file fleet flow function generic global golden internal internet ip key launch linux load local log
		logic machine main managed management nat new notification orchestrated os placement point password
		private privileged proximity proxy public resource restore rotation secure security service shared site source
		spot stack static stream system tenant trusted user virtual web windows`)
	// endings are words that end the names of services.
	endings = wordSet(`analytics center engine hub management manager platform services studio`)
)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// A node is a prefix of type names, word by word.
type node struct {
	words    []string
	children map[string]*node
	// count is how many types start with words, and whole says that one ends there.
	count   int
	whole   bool
	common  bool
	service bool
}

// A ServiceFinder knows which prefixes of a provider's type names are services.
type ServiceFinder struct{ root *node }

// FindServices works out the services from the names of all resource types.
func FindServices(types []string) *ServiceFinder {
	root := &node{}
	inner := map[string]bool{}
	for _, t := range types {
		words := Words(t)
		root.add(words)
		for _, w := range words[1:] {
			inner[w] = inner[w] || !sameStem(w, words[0])
		}
	}
	root.markCommon()
	for word, n := range root.children {
		switch {
		case n.count == 1 && word != "cloud":
			n.markLone(modifiers[word] || inner[word])
		case modifiers[word] || n.umbrella():
			n.markBranches()
		default:
			n.extend().mark()
			for word, c := range n.children {
				if endings[word] && !c.repeats() && (c.count == n.count || c.count >= minBranch && !c.whole) {
					c.extend().mark()
				}
			}
		}
	}
	return &ServiceFinder{root}
}

// markCommon finds the second words that follow many first words, as secret
// does in Vault. They say what a resource is, not whose it is.
func (n *node) markCommon() {
	follows := map[string]int{}
	for _, first := range n.children {
		for word := range first.children {
			follows[word]++
		}
	}
	for _, first := range n.children {
		for word, second := range first.children {
			second.common = follows[word] >= minCommon && !endings[word]
		}
	}
}

// markBranches finds the services below a word that is none itself.
func (n *node) markBranches() {
	for word, c := range n.children {
		switch {
		case c.count == 1:
			c.markLone(n.last() != "cloud" || modifiers[word])
		case c.count >= minFamily || !modifiers[word]:
			c.extend().mark()
		}
	}
}

func (n *node) add(words []string) {
	for i, w := range words {
		if n.children[w] == nil {
			if n.children == nil {
				n.children = map[string]*node{}
			}
			n.children[w] = &node{words: words[:i+1]}
		}
		n = n.children[w]
		n.count++
	}
	n.whole = true
}

// Words returns how many of a type's [Words] name its service; 0 if it has none.
func (s *ServiceFinder) Words(resource string) int {
	n, found := s.root, 0
	for i, w := range Words(resource) {
		if n = n.children[w]; n == nil {
			break
		}
		if n.service {
			found = i + 1
		}
	}
	return found
}

func (n *node) mark() {
	n.service = !n.whole || n.count >= minFamily || len(n.words) == 1 && len(n.last()) >= minCoinage
}

// markLone finds the service of a type that shares its prefix with no other.
// An ordinary word is no evidence of a service, but a word that ends services
// or is repeated (essential_contacts_contact) is.
func (n *node) markLone(ordinary bool) {
	for c := n; !c.whole && len(c.words) <= maxServiceWords; c = c.only() {
		next := c.only().last()
		if sameStem(next, c.last()) || next == c.words[0] || len(c.words) > 1 && endings[c.last()] {
			c.service = true
			return
		}
	}
	n.service = !ordinary && !n.whole
}

// extend follows the words that all types below n share, unless they spell a
// resource that the others are named after, like sqs_queue.
func (n *node) extend() *node {
	end := n
	for end.only() != nil && !end.whole {
		end = end.only()
	}
	for n != end && len(n.words) < maxServiceWords {
		next := n.only()
		sharesResource := end.whole || end.count < minBranch
		if next.repeats() || next.whole || next.common || sharesResource && !endings[next.last()] {
			break
		}
		n = next
	}
	return n
}

// umbrella reports whether n is the first word of several services and nothing
// else, as network is of network_security and network_services.
func (n *node) umbrella() bool {
	if n.whole || n.count < minUmbrella || len(n.children) < 2 {
		return false
	}
	distinct := 0
	for _, c := range n.children {
		if c.whole || c.count < minBranch || c.repeats() {
			return false
		}
		if !c.common {
			distinct++
		}
	}
	return distinct > 0
}

// only returns n's child if it has just one.
func (n *node) only() *node {
	if len(n.children) == 1 {
		for _, c := range n.children {
			return c
		}
	}
	return nil
}

func (n *node) last() string { return n.words[len(n.words)-1] }

// repeats reports whether n's last word echoes an earlier one, as in signer_signing.
func (n *node) repeats() bool {
	return slices.ContainsFunc(n.words[:len(n.words)-1], func(w string) bool { return sameStem(w, n.last()) })
}

func sameStem(a, b string) bool {
	const stem = 4
	return a == b || len(a) >= stem && len(b) >= stem && a[:stem] == b[:stem]
}
