#include "tenure/mock/ledger.h"

#include "tenure/mock/books.h"

#include <bit>

namespace tenure::mock {
namespace {

using enum HandleKind;

Address addressOf(const void *pointer) { return std::bit_cast<Address>(pointer); }

/// What a call does, the kind that it makes or destroys, and the kinds that it names.
struct Shape {
  Act act;
  HandleKind kind = Device;
  /// `Device` stands for none.
  HandleKind first = Device, second = Device;
};

Shape shapeOf(Op op) {
  // clang-format off
  switch (op) {
  case Op::Init:           return {Act::Start};
  case Op::ShutDown:       return {Act::Stop};
  case Op::CreateContext:  return {Act::Make, Context};
  case Op::DestroyContext: return {Act::Destroy, Context, Context};
  case Op::CreateProgram:  return {Act::Make, Program, Context};
  case Op::DestroyProgram: return {Act::Destroy, Program, Program};
  case Op::GetSymbol:      return {Act::Make, Symbol, Program};
  case Op::GlobalStorage:  return {Act::Expose, Device, Symbol};
  case Op::CreateQueue:    return {Act::Make, Queue, Context};
  case Op::DestroyQueue:   return {Act::Destroy, Queue, Queue};
  case Op::SyncQueue:      return {Act::Wait, Device, Queue};
  case Op::QueryQueue:     return {Act::Poll, Device, Queue};
  case Op::CreateEvent:    return {Act::Make, Event, Queue};
  case Op::DestroyEvent:   return {Act::Destroy, Event, Event};
  case Op::SyncEvent:      return {Act::Wait, Device, Event};
  case Op::WaitEvent:      return {Act::Enqueue, Device, Queue, Event};
  case Op::Allocate:       return {Act::Make, Memory, Context};
  case Op::Free:           return {Act::Destroy, Memory, Context, Memory};
  case Op::LaunchKernel:   return {Act::Enqueue, Device, Queue, Symbol};
  case Op::Copy:
  case Op::Fill:
  case Op::LaunchHostFunction: return {Act::Enqueue, Device, Queue};
  default:                 return {Act::Look};
  }
  // clang-format on
}

Deed deedOf(const Call &call, const Books &books) {
  const Shape shape = shapeOf(call.op);
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the names are literals.
  Deed deed{.site = {name(call.op).data()},
            .act = shape.act,
            .kind = shape.kind,
            .device = addressOf(call.device)};
  for (const HandleKind kind : {shape.first, shape.second})
    if (kind != Device)
      deed.handles.push_back({kind,
                              addressOf(kind == Context ? call.context
                                        : kind == Queue ? call.queue
                                                        : call.object),
                              {}});
  // The host may have been given the address of memory that was freed.
  const auto touch = [&](Address pointer) {
    if (const Object *owner = books.ownerOf(pointer); owner != nullptr && !owner->isDestroyed())
      deed.pointers.push_back(pointer);
  };
  if (shape.act == Act::Enqueue) {
    touch(addressOf(call.memory));
    touch(addressOf(call.source));
  }
  if (call.launch != nullptr)
    for (const Argument &argument : call.launch->arguments)
      forEachWord(argument.data, argument.size, touch);
  return deed;
}

} // namespace

Ledger::Ledger(Offload &inner, Report report)
    : Layer(inner), report_(std::move(report)), books_(std::make_unique<Books>()) {}

Ledger::~Ledger() = default;

Status Ledger::around(Call &call, const Next &next) {
  Deed deed;
  try {
    const std::scoped_lock lock(mutex_);
    deed = deedOf(call, *books_);
    books_->before(deed);
  } catch (const Breach &breach) {
    report_(breach);
    return {Errc::InvalidHandle, "the call breaks a lifetime rule"};
  }
  // A shutdown that finds a leak is a sound call in itself. A context's contents say more than it.
  if (!deed.results.empty()) {
    const auto isContext = [](const Ref &object) { return object->kind == Context; };
    report_(Books::leakOf(**std::ranges::min_element(deed.results, {}, isContext), "shutdown"));
  }
  const Status status = next();
  deed.ok = status.ok();
  deed.answer = call.answer;
  deed.deviceLost = status.code == Errc::DeviceLost;
  deed.made = addressOf(call.made);
  deed.size = call.size;
  const std::scoped_lock lock(mutex_);
  books_->after(deed);
  return status;
}

void Ledger::close() {
  std::unique_lock lock(mutex_);
  if (books_->starts() == 0)
    return;
  const Breach leak = books_->neverShutDown();
  lock.unlock();
  report_(leak);
}

std::size_t Ledger::livePrograms() const {
  const std::scoped_lock lock(mutex_);
  return books_->livePrograms();
}

bool Ledger::isLive(ProgramHandle program) const {
  const std::scoped_lock lock(mutex_);
  const Ref object = books_->find(addressOf(program.address));
  return object && object->kind == Program && !object->isDestroyed();
}

std::shared_ptr<const std::uint64_t> Ledger::frees(ContextHandle context) const {
  const std::scoped_lock lock(mutex_);
  const Ref object = books_->find(addressOf(context.address));
  return object ? std::shared_ptr<const std::uint64_t>(object, &object->frees) : nullptr;
}

} // namespace tenure::mock
