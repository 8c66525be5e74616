#include "mutator.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

#include <set>

namespace tenure::mutant {
namespace {

using namespace clang;

bool isStandard(const NamedDecl *type, std::initializer_list<llvm::StringRef> names) {
  return type != nullptr && type->isInStdNamespace() && llvm::is_contained(names, type->getName());
}

bool isLock(QualType type) {
  return isStandard(type->getAsCXXRecordDecl(),
                    {"lock_guard", "scoped_lock", "shared_lock", "unique_lock"});
}

bool isOperator(const Expr *expression, BinaryOperatorKind kind) {
  const auto *binary = dyn_cast<BinaryOperator>(expression->IgnoreImplicit()->IgnoreParens());
  return binary != nullptr && binary->getOpcode() == kind;
}

bool isConstant(const Stmt &node) {
  const auto *declarations = dyn_cast<DeclStmt>(&node);
  const auto *variable = declarations ? dyn_cast<VarDecl>(*declarations->decl_begin()) : nullptr;
  return isa<ConstantExpr>(node) || (variable != nullptr && variable->isConstexpr());
}

/// What an initialiser copies, if it does no more than that.
const Expr *copiedBy(const Expr *initialiser) {
  if (const auto *read = dyn_cast<ImplicitCastExpr>(initialiser))
    return read->getCastKind() == CK_LValueToRValue ? read->getSubExpr() : nullptr;
  const auto *made = dyn_cast<CXXConstructExpr>(initialiser->IgnoreImplicit());
  return made != nullptr && made->getConstructor()->isCopyConstructor() &&
                 made->getParenOrBraceRange().isInvalid()
             ? made->getArg(0)->IgnoreImplicit()
             : nullptr;
}

/// Mutates one function. What comes from a macro, or must be a constant, is left alone.
class Mutator {
public:
  Mutator(ASTContext &unit, MutatedFile &file, const FunctionDecl &function)
      : unit_(unit), sources_(unit.getSourceManager()), file_(file),
        name_(function.getNameAsString()) {
    if (const auto *owner = dyn_cast<CXXRecordDecl>(function.getDeclContext()))
      name_ = owner->getNameAsString() + "::" + name_;
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(&function))
      for (const CXXCtorInitializer *member : constructor->inits())
        if (member->isWritten())
          walk(member->getInit());
    walkBody(function);
  }

private:
  void walkBody(const FunctionDecl &function) {
    if (!function.getReturnType()->isVoidType() || function.isNoReturn())
      keepLast(function.getBody());
    walk(function.getBody());
  }

  /// Without such a statement control would leave the function's end, which does not compile.
  void keepLast(const Stmt *statement) {
    if (const auto *block = dyn_cast<CompoundStmt>(statement)) {
      if (!block->body_empty())
        keepLast(block->body_back());
    } else if (const auto *choice = dyn_cast<IfStmt>(statement); choice && choice->getElse()) {
      keepLast(choice->getThen());
      keepLast(choice->getElse());
    } else if (isa<CXXTryStmt, CXXCatchStmt>(statement)) {
      for (const Stmt *part : statement->children())
        keepLast(part);
    } else if (const auto *cases = dyn_cast<SwitchStmt>(statement)) {
      keepLast(cases->getBody());
    } else if (const auto *label = dyn_cast<SwitchCase>(statement)) {
      keepLast(label->getSubStmt());
    } else {
      settled_.insert(statement);
    }
  }

  void walk(const Stmt *node) {
    if (node == nullptr || isConstant(*node))
      return;
    if (const auto *block = dyn_cast<CompoundStmt>(node)) {
      for (const Stmt *statement : block->body())
        mutateStatement(statement);
    } else if (const auto *choice = dyn_cast<IfStmt>(node)) {
      if (!choice->isConstexpr())
        mutateIf(*choice);
      mutateStatement(dyn_cast_or_null<DeclStmt>(choice->getInit()));
      mutateStatement(choice->getThen());
      mutateStatement(choice->getElse());
      if (choice->isConstexpr())
        return walk(choice->getThen()), walk(choice->getElse());
    } else if (const auto *loop = dyn_cast<WhileStmt>(node)) {
      mutateLoop(loop->getCond(), loop->getBody());
    } else if (const auto *counted = dyn_cast<ForStmt>(node)) {
      mutateLoop(counted->getCond(), counted->getBody());
    } else if (const auto *each = dyn_cast<CXXForRangeStmt>(node)) {
      mutateStatement(each->getBody());
      walk(each->getRangeInit());
      return walk(each->getBody());
    } else if (const auto *label = dyn_cast<SwitchCase>(node)) {
      mutateStatement(label->getSubStmt());
    } else if (const auto *lambda = dyn_cast<LambdaExpr>(node)) {
      mutateCaptures(*lambda);
      for (const Expr *captured : lambda->capture_inits())
        walk(captured);
      return walkBody(*lambda->getCallOperator());
    } else if (const auto *expression = dyn_cast<Expr>(node)) {
      mutateExpression(*expression);
    }
    for (const Stmt *child : node->children())
      walk(child);
  }

  void mutateStatement(const Stmt *statement) {
    if (statement == nullptr || settled_.contains(statement))
      return;
    if (const auto *declaration = dyn_cast<DeclStmt>(statement)) {
      const auto *variable =
          declaration->isSingleDecl() ? dyn_cast<VarDecl>(declaration->getSingleDecl()) : nullptr;
      if (variable != nullptr && variable->hasInit() && variable->hasLocalStorage() &&
          !variable->isConstexpr())
        isLock(variable->getType()) ? mutateLock(*variable) : mutateCopy(*variable);
    } else if (isa<Expr, BreakStmt, ContinueStmt, ReturnStmt>(statement)) {
      drop("drop-statement", statement, statement);
    }
  }

  void mutateIf(const IfStmt &choice) {
    const Expr *condition = choice.getCond();
    if (choice.getConditionVariable() == nullptr)
      force(condition, true);
    if (choice.getElse() != nullptr) {
      if (choice.getConditionVariable() == nullptr)
        force(condition, false);
    } else {
      drop("drop-branch", condition, choice.getThen());
      // To drop its only statement would be the same mutant.
      const auto *block = dyn_cast<CompoundStmt>(choice.getThen());
      settled_.insert(block != nullptr && block->size() == 1 ? block->body_front()
                                                             : choice.getThen());
    }
  }

  void mutateLoop(const Expr *condition, const Stmt *body) {
    if (const auto range = statementRange(body); range && condition != nullptr)
      add("while-to-if", condition, {{*range, "{ ", " if (tenureMutantIsOn($)) break; }"}});
    mutateStatement(body);
  }

  void mutateExpression(const Expr &expression) {
    if (const auto *choice = dyn_cast<ConditionalOperator>(&expression)) {
      force(choice->getCond(), true);
      force(choice->getCond(), false);
    } else if (const auto *binary = dyn_cast<BinaryOperator>(&expression);
               binary && binary->isLogicalOp()) {
      force(binary->getLHS(), binary->getOpcode() == BO_LAnd);
      force(binary->getRHS(), binary->getOpcode() == BO_LAnd);
    } else if (const auto *call = dyn_cast<CallExpr>(&expression)) {
      for (unsigned i = 0; i < call->getNumArgs(); ++i)
        mutateOrder(*call, i);
    }
  }

  /// The condition is still evaluated, so the mutant is asked for only if it changes the value.
  void force(const Expr *condition, bool value) {
    const auto range = rangeOf(condition);
    if (range && !isOperator(condition, value ? BO_LAnd : BO_LOr) && // Its operands are forced.
        (condition->isValueDependent() || !condition->isEvaluatable(unit_)))
      add(value ? "always-true" : "always-false", condition,
          {{*range, "((", value ? ") || tenureMutantIsOn($))" : ") && !tenureMutantIsOn($))"}});
  }

  void drop(std::string_view rule, const Stmt *subject, const Stmt *dropped) {
    if (const auto range = statementRange(dropped))
      add(rule, subject, {{*range, "if (tenureMutantIsOn($)) {} else "}});
  }

  void mutateOrder(const CallExpr &call, unsigned index) {
    const Expr *order = call.getArg(index);
    Expr::EvalResult value;
    if (order->isValueDependent() ||
        !isStandard(order->getType()->getAsTagDecl(), {"memory_order"}) ||
        !order->EvaluateAsInt(value, unit_) || value.Val.getInt().isZero())
      return;
    const std::string relaxed = "::tenure::mutant::orRelaxed($, ";
    if (const auto range = rangeOf(order))
      add("relax-order", order, {{*range, relaxed, ")"}});
    else if (const auto whole = rangeOf(&call); whole && order->isDefaultArgument())
      add("relax-order", &call,
          {{{whole->end - 1, whole->end - 1},
            (index == 0 ? "" : ", ") + relaxed + "std::memory_order_seq_cst)"}});
  }

  /// The lock is taken on a private mutex, so that the code can still unlock it and wait with it.
  void mutateLock(const VarDecl &lock) {
    const Expr *value = lock.getInit()->IgnoreImplicit();
    if (const auto *made = dyn_cast<CXXConstructExpr>(value)) {
      const Expr *mutex = made->getNumArgs() != 0 ? made->getArg(0) : nullptr;
      if (const auto range =
              mutex != nullptr && !isLock(mutex->getType()) ? rangeOf(mutex) : std::nullopt)
        add("drop-lock", mutex, {{*range, "::tenure::mutant::orPrivate($, ", ")"}});
    } else if (const auto range = rangeOf(value)) {
      const std::string type = lock.getType().getCanonicalType().getUnqualifiedType().getAsString();
      add("drop-lock", value,
          {{*range, "tenureMutantIsOn($) ? ::tenure::mutant::privateLock<" + type + ">() : "}});
    }
  }

  void mutateCopy(const VarDecl &copy) {
    const QualType type = copy.getType();
    const Expr *original = copiedBy(copy.getInit());
    if (original == nullptr || !original->isLValue() || original->refersToBitField() ||
        isa<DecompositionDecl>(copy) || copy.getInitStyle() != VarDecl::CInit ||
        !unit_.hasSameUnqualifiedType(type, original->getType()) ||
        (original->getType().isConstQualified() && !type.isConstQualified()) ||
        original->isEvaluatable(unit_))
      return;
    const auto name = rangeOf(copy.getLocation());
    if (const auto range = rangeOf(original); range && name)
      add("copy-to-reference", original,
          {{*name, "&"}, {*range, "TENURE_COPY_OR_ORIGINAL($, ", ")"}});
  }

  void mutateCaptures(const LambdaExpr &lambda) {
    const auto body = rangeOf(lambda.getCompoundStmtBody());
    for (const LambdaCapture &capture : lambda.explicit_captures()) {
      const auto range = rangeOf(capture.getLocation());
      if (capture.getCaptureKind() != LCK_ByCopy || lambda.isInitCapture(&capture) ||
          capture.isPackExpansion() || lambda.isMutable() || !range || !body)
        continue;
      const std::string name = capture.getCapturedVar()->getNameAsString();
      file_.add("capture-by-reference", *range, name_,
                {{*range, "copy$ = ", ", original$ = &" + name},
                 {{body->begin + 1, body->end},
                  "const auto &" + name + " = tenureMutantIsOn($) ? *original$ : copy$; "}});
    }
  }

  void add(std::string_view rule, const Stmt *subject, std::vector<Wrapping> wrappings) {
    if (const auto range = rangeOf(subject))
      file_.add(rule, *range, name_, std::move(wrappings));
  }

  std::optional<Range> rangeOf(const Stmt *node) const { return rangeOf(node->getSourceRange()); }

  std::optional<Range> rangeOf(SourceRange tokens) const {
    const CharSourceRange text = Lexer::makeFileCharRange(CharSourceRange::getTokenRange(tokens),
                                                          sources_, unit_.getLangOpts());
    if (text.isInvalid() || tokens.getBegin().isMacroID())
      return std::nullopt;
    return Range{sources_.getFileOffset(text.getBegin()), sources_.getFileOffset(text.getEnd())};
  }

  /// With its semicolon.
  std::optional<Range> statementRange(const Stmt *statement) const {
    std::optional<Range> range = rangeOf(statement);
    const auto next = Lexer::findNextToken(statement->getEndLoc(), sources_, unit_.getLangOpts());
    if (range && next && next->is(tok::semi))
      range->end = sources_.getFileOffset(next->getEndLoc());
    return range;
  }

  ASTContext &unit_;
  const SourceManager &sources_;
  MutatedFile &file_;
  std::string name_;
  /// The statements that are not to be dropped.
  std::set<const Stmt *> settled_;
};

void addMutants(const Decl *declaration, MutatedFiles &files) {
  ASTContext &unit = declaration->getASTContext();
  const SourceManager &sources = unit.getSourceManager();
  if (declaration->isImplicit() || sources.isInSystemHeader(declaration->getLocation()))
    return;
  if (const auto *function = dyn_cast<FunctionDecl>(declaration)) {
    const llvm::StringRef path = sources.getFilename(function->getLocation());
    if (!function->doesThisDeclarationHaveABody() || function->isDefaulted() ||
        function->isConstexpr() || path.empty())
      return;
    if (const auto file = files.find(std::filesystem::canonical(path.str())); file != files.end())
      const Mutator mutator(unit, file->second, *function);
  } else if (const auto *pattern = dyn_cast<TemplateDecl>(declaration)) {
    if (pattern->getTemplatedDecl() != nullptr)
      addMutants(pattern->getTemplatedDecl(), files);
  } else if (const auto *ally = dyn_cast<FriendDecl>(declaration)) {
    if (ally->getFriendDecl() != nullptr)
      addMutants(ally->getFriendDecl(), files);
  } else if (const auto *scope = dyn_cast<DeclContext>(declaration)) {
    for (const Decl *member : scope->decls())
      addMutants(member, files);
  }
}

} // namespace

void addMutants(ASTContext &unit, MutatedFiles &files) {
  addMutants(unit.getTranslationUnitDecl(), files);
}

} // namespace tenure::mutant
