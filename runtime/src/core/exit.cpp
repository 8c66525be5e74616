#include "core/exit.h"

#include "tenure/error.h"

#include <atomic>
#include <cstdlib>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

namespace tenure::core {
namespace {

std::atomic<std::terminate_handler> formerTerminate = nullptr;

} // namespace

bool saysShutDown(std::exception_ptr error) noexcept {
  while (error) {
    try {
      std::rethrow_exception(error);
    } catch (const Error &cause) {
      return cause.code() == Errc::Uninitialized;
    } catch (const std::nested_exception &outer) {
      error = outer.nested_ptr();
    } catch (...) {
      break;
    }
  }
  return false;
}

bool insideExit() noexcept {
  const auto visit = [](_Unwind_Context *frame, void *found) {
    if (_Unwind_GetRegionStart(frame) != reinterpret_cast<_Unwind_Ptr>(&std::exit))
      return _URC_NO_REASON;
    *static_cast<bool *>(found) = true;
    return _URC_END_OF_STACK;
  };
  bool found = false;
  _Unwind_Backtrace(visit, &found);
  return found;
}

void keepExitStatus() noexcept {
  const auto handler = [] {
    if (saysShutDown(std::current_exception()) && !insideExit()) {
      // The process usually ends meanwhile. If not, a static's destructor may be joining this
      // thread, which cannot unwind from here.
      sleep(1);
      syscall(SYS_exit, 0);
    }
    formerTerminate.load()();
  };
  if (std::terminate_handler none = nullptr;
      formerTerminate.compare_exchange_strong(none, std::get_terminate()))
    std::set_terminate(handler);
}

} // namespace tenure::core
