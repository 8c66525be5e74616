#include "libraries.h"

#include "sides.h"
#include "tenure/mock/memory_file.h"

#include <dlfcn.h>
#include <link.h>

namespace tenure::executor {
namespace {

using model::Index;

class RealLibraries final : public Libraries {
public:
  // Compiles everything now, while a failure can still be told from a step's own.
  explicit RealLibraries(Parts parts) : parts_(parts), states_(parts.script.libraries.size()) {
    for (const model::Action &action : parts.script.actions)
      if (action.step.verb == model::Verb::Load && !states_[action.library].file)
        states_[action.library].file.emplace(
            parts.builder.sharedLibrary(parts.script, parts.script.libraries[action.library]));
  }

  const void *open(Index index) override {
    State &state = states_[index];
    if (parts_.pages.canReuse(0) && parts_.chooser.yes(mock::Topic::Reuse, mock::Op::Map))
      parts_.pages.unguardLatest();
    const std::string path = state.file.value().path();
    {
      const On side(Side::Subject);
      state.handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    }
    if (state.handle == nullptr)
      throw std::runtime_error(std::string("cannot load a compiled library: ") + dlerror());
    Dl_info info;
    void *symbol = nullptr;
    state.binary.start = static_cast<char *>(dlsym(state.handle, "tenureFatBinary"));
    dladdr1(state.binary.start, &info, &symbol, RTLD_DL_SYMENT);
    state.binary.size = static_cast<const Elf64_Sym *>(symbol)->st_size;
    return state.binary.start;
  }

  void close(Index index) override {
    {
      const On side(Side::Subject);
      dlclose(states_[index].handle);
    }
    parts_.pages.guard(states_[index].binary, parts_.script.libraries[index].name);
  }

private:
  struct State {
    std::optional<mock::MemoryFile> file;
    void *handle = nullptr;
    LibraryPages::Range binary;
  };

  Parts parts_;
  std::vector<State> states_;
};

} // namespace

std::unique_ptr<Libraries> Libraries::real(Parts parts) {
  return std::make_unique<RealLibraries>(parts);
}

} // namespace tenure::executor
