#include "pending_work.h"

namespace tenure::model {
namespace {

/// No two steps have the same.
std::uint64_t priorityOf(const PendingWork &work) { return work.step * 0x9E37'79B9'7F4A'7C15; }

} // namespace

struct WorkList::Node {
  static Tree make(const Tree &earlier, const PendingWork &work, const Tree &later) {
    return std::make_shared<const Node>(Node{earlier, work, later});
  }

  Tree earlier;
  PendingWork work;
  Tree later;
};

WorkList::Tree WorkList::joined(const Tree &earlier, const Tree &later) {
  if (!earlier || !later)
    return earlier ? earlier : later;
  return priorityOf(earlier->work) > priorityOf(later->work)
             ? Node::make(earlier->earlier, earlier->work, joined(earlier->later, later))
             : Node::make(joined(earlier, later->earlier), later->work, later->later);
}

WorkList::Tree WorkList::with(const Tree &tree, const PendingWork &work) {
  if (!tree)
    return Node::make({}, work, {});
  if (work.step == tree->work.step)
    return Node::make(tree->earlier, work, tree->later);
  const bool isEarlier = work.step < tree->work.step;
  const Tree side = with(isEarlier ? tree->earlier : tree->later, work);
  if (priorityOf(side->work) < priorityOf(tree->work))
    return Node::make(isEarlier ? side : tree->earlier, tree->work, isEarlier ? tree->later : side);
  return isEarlier
             ? Node::make(side->earlier, work, Node::make(side->later, tree->work, tree->later))
             : Node::make(Node::make(tree->earlier, tree->work, side->earlier), work, side->later);
}

const PendingWork *WorkList::before(Index step) const {
  const PendingWork *found = nullptr;
  for (const Node *node = root_.get(); node != nullptr;) {
    found = node->work.step < step ? &node->work : found;
    node = (node->work.step < step ? node->later : node->earlier).get();
  }
  return found;
}

void WorkList::visitAll(const Tree &tree, const std::function<void(const PendingWork &)> &visit) {
  if (!tree)
    return;
  visitAll(tree->earlier, visit);
  visit(tree->work);
  visitAll(tree->later, visit);
}

WorkList::Tree WorkList::without(const Tree &tree, const Predicate &removes) {
  if (!tree)
    return {};
  const Tree earlier = without(tree->earlier, removes);
  const bool removed = removes(tree->work);
  const Tree later = without(tree->later, removes);
  if (removed)
    return joined(earlier, later);
  return earlier == tree->earlier && later == tree->later ? tree
                                                          : Node::make(earlier, tree->work, later);
}

bool WorkList::equal(const Tree &one, const Tree &other) {
  return one == other || (one && other && one->work == other->work &&
                          equal(one->earlier, other->earlier) && equal(one->later, other->later));
}

} // namespace tenure::model
