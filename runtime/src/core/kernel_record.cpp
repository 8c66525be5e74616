#include "core/kernel_record.h"

#include "core/program.h"
#include "tenure/kernel.h"

namespace tenure::core {
namespace {
// NOLINTNEXTLINE(bugprone-throwing-static-initialization): an empty map allocates nothing.
[[clang::no_destroy]] const KernelRecord::Entries none;
} // namespace

std::size_t KernelRecord::Definition::index() const {
  return static_cast<std::size_t>(this - image->definitions.data());
}

ImageId KernelRecord::ByImage::operator()(const Definition &definition) const {
  return definition.image->id;
}

std::shared_ptr<const BuiltKernel> KernelRecord::cached(Place place, LibraryId library) const {
  const std::scoped_lock lock(mutex_);
  const auto entry = entries().find({place, library});
  return entry == entries().end() ? nullptr : entry->second;
}

const KernelRecord::Entries &KernelRecord::entries() const { return entries_ ? *entries_ : none; }

KernelRecord::Entries::iterator KernelRecord::cache(Place place, LibraryId library,
                                                    std::shared_ptr<const BuiltKernel> kernel) {
  const std::scoped_lock lock(mutex_);
  if (!entries_)
    entries_ = std::make_unique<Entries>();
  return entries_->emplace(std::pair(place, library), std::move(kernel)).first;
}

void KernelRecord::forget(Entries::iterator entry) noexcept {
  const std::scoped_lock lock(mutex_);
  entries_->erase(entry);
}

} // namespace tenure::core

const std::string &tenure::KernelId::name() const { return state_->name; }
