#include "tenure/mock/ledger.h"

#include "books.h"

namespace tenure::mock {

Ledger::Ledger(Offload &inner, Report report)
    : Layer(inner), report_(std::move(report)), books_(std::make_unique<Books>()) {}

Ledger::~Ledger() = default;

Status Ledger::around(Call &call, const Next &next) {
  Books::Named named;
  try {
    const std::scoped_lock lock(mutex_);
    named = books_->before(call);
  } catch (const model::Violation &violation) {
    report_(violation);
    // A shutdown that finds a leak is a sound call in itself.
    if (violation.rule != model::Rule::Leak)
      return {Errc::InvalidHandle, "the call breaks a lifetime rule"};
  }
  const Status status = next();
  const std::scoped_lock lock(mutex_);
  books_->after(call, named, status);
  return status;
}

void Ledger::close() {
  try {
    const std::scoped_lock lock(mutex_);
    books_->close();
  } catch (const model::Violation &violation) {
    report_(violation);
  }
}

std::size_t Ledger::livePrograms() const {
  const std::scoped_lock lock(mutex_);
  return books_->livePrograms();
}

bool Ledger::isLive(ProgramHandle program) const {
  const std::scoped_lock lock(mutex_);
  const Books::Ref object = books_->find(program.address);
  return object && object->kind == HandleKind::Program &&
         !object->life.is(model::HandleLife::State::Destroyed);
}

std::shared_ptr<const std::uint64_t> Ledger::frees(ContextHandle context) const {
  const std::scoped_lock lock(mutex_);
  const Books::Ref object = books_->find(context.address);
  return object ? std::shared_ptr<const std::uint64_t>(object, &object->frees) : nullptr;
}

} // namespace tenure::mock
