// The message and the notes for each way to break a rule.
#pragma once

#include "tenure/validation/call_record.h"

namespace tenure::validation::diagnose {

/// `when` is "shutdown" or "exit".
Diagnostic leak(const Object &object, std::string_view when);
Diagnostic neverShutDown(const CallOrigin &started);
/// liboffload also stops by itself, partway through the exit of the process.
Diagnostic driverStopped(const CallRecord &call);
Diagnostic afterShutdown(const CallRecord &call, const CallOrigin &started,
                         const CallOrigin &stopped);
/// `truncated` if some destroyed objects are no longer remembered.
Diagnostic unknown(const CallRecord &call, HandleKind kind, bool destroys, bool truncated);
Diagnostic wrongKind(const CallRecord &call, HandleKind wanted, const Object &object);
/// `rule` is what the life of `object` says of this use.
Diagnostic ofLife(model::Rule rule, const CallRecord &call, const Object &object);

/// Whether the context and the device of the two agree, as far as they are known. `with` is a
/// queue or a context.
bool fits(const Object &object, const Object &with);
Diagnostic misplaced(const CallRecord &call, const Object &object, const Object &with);
Diagnostic wrongDevice(const CallRecord &call, const Object &object);

} // namespace tenure::validation::diagnose
