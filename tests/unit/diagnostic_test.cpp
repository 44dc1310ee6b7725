#include "octree/core/error.h"

#include <gtest/gtest.h>

#include <functional>
#include <map>
#include <typeindex>

namespace cairn::test {
namespace {

/// The dynamic type and the diagnostic of an exception.
struct CaughtException {
    std::type_index type = typeid(void);
    Diagnostic diagnostic{};
};

CaughtException catch_exception(const std::function<void()>& function) {
    try {
        function();
    } catch (const std::exception& exception) {
        return {typeid(exception), to_diagnostic(exception)};
    }
    return {};
}

TEST(DiagnosticTest, SourceAndContextPreserveExceptionTypeAndCode) {
    const std::map<DiagnosticCode, std::type_index> expected_types{
        {DiagnosticCode::corrupt_data, typeid(Error)},
        {DiagnosticCode::usage, typeid(Error)},
        {DiagnosticCode::unavailable, typeid(UnavailableError)},
        {DiagnosticCode::not_found, typeid(NotFoundError)},
        {DiagnosticCode::server_unavailable, typeid(ServerUnavailableError)},
        {DiagnosticCode::corrupt_cache, typeid(CorruptCacheError)},
        {DiagnosticCode::cancelled, typeid(OperationCancelled)}};
    for (const auto& [code, expected_type] : expected_types) {
        SCOPED_TRACE(expected_type.name());
        const auto throw_original = [original_code = code] { throw_error(original_code, "size is {}", 3); };
        const CaughtException original = catch_exception(throw_original);
        const auto rethrow_with_context = [&] {
            throw_diagnostic(original.diagnostic.with_context("chunk 2").with_source("a.las"));
        };
        for (const CaughtException& exception : {original, catch_exception(rethrow_with_context),
                                                 catch_exception([&] { call_with_source("a.las", throw_original); })}) {
            EXPECT_EQ(exception.type, expected_type);
            EXPECT_EQ(exception.diagnostic.code, code);
            EXPECT_TRUE(exception.diagnostic.message.ends_with("size is 3")) << exception.diagnostic.message;
        }
    }
}

TEST(DiagnosticTest, FormatsSourcesAndContextsOutermostFirst) {
    const Diagnostic original{DiagnosticCode::corrupt_data, "size is 3", "", Severity::warning};
    EXPECT_EQ(original.to_string(), "size is 3");

    const Diagnostic tile_diagnostic = original.with_source("a.las").with_context("chunk 2");
    EXPECT_EQ(tile_diagnostic.source, "a.las");
    EXPECT_EQ(tile_diagnostic.message, "chunk 2: size is 3");
    EXPECT_EQ(tile_diagnostic.with_source("a.las"), tile_diagnostic);
    EXPECT_EQ(tile_diagnostic.with_source(""), tile_diagnostic);

    const Diagnostic directory_diagnostic = tile_diagnostic.with_source("tiles");
    EXPECT_EQ(directory_diagnostic.to_string(), "tiles: a.las: chunk 2: size is 3");
    EXPECT_EQ(directory_diagnostic.severity, Severity::warning);
}

TEST(DiagnosticTest, ServerFailureKeepsFailedUrlAsSource) {
    const Diagnostic diagnostic{DiagnosticCode::server_unavailable, "HTTP 503", "https://example.org/octree.bin"};
    EXPECT_EQ(diagnostic.with_source("work.cairn"), diagnostic);
}

TEST(DiagnosticTest, CallWithSourceReturnsResultOrSetsSource) {
    EXPECT_EQ(call_with_source("a.las", [] { return 7; }), 7);
    const CaughtException exception = catch_exception(
        [] { call_with_source("a.las", [] { throw_error(DiagnosticCode::not_found, "no such file"); }); });
    EXPECT_EQ(exception.diagnostic, (Diagnostic{DiagnosticCode::not_found, "no such file", "a.las"}));
}

TEST(DiagnosticTest, ClassifiesStandardLibraryExceptions) {
    EXPECT_EQ(to_diagnostic(std::bad_alloc()).code, DiagnosticCode::out_of_memory);
    EXPECT_EQ(to_diagnostic(std::out_of_range("index 9")), (Diagnostic{DiagnosticCode::internal, "index 9"}));
}

}  // namespace
}  // namespace cairn::test
