// How each broken rule is told.
#pragma once

#include "tenure/mock/books.h"

namespace tenure::mock::breach {

Breach afterShutdown(const Deed &deed, const Site &started, const Site &stopped);
/// `forgetful` if some destroyed objects are no longer remembered.
Breach unknown(const Deed &deed, HandleKind kind, bool destroys, bool forgetful);
Breach wrongKind(const Deed &deed, HandleKind wanted, const Object &object);
/// `rule` is what the life of `object` says of this use.
Breach ofLife(model::Rule rule, const Deed &deed, const Object &object);

/// Whether the context and the device of the two agree, as far as they are known. `with` is a
/// queue or a context.
bool fits(const Object &object, const Object &with);
Breach misplaced(const Deed &deed, const Object &object, const Object &with);
Breach wrongDevice(const Deed &deed, const Object &object);

} // namespace tenure::mock::breach
