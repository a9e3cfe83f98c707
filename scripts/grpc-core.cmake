# Included in gRPC's own build. A plugin only serves, so the client's xDS and RLS load balancing,
# which take about half of the time to compile, are left out.
function(trim_grpc)
  get_target_property(sources grpc SOURCES)
  list(FILTER sources EXCLUDE REGEX
       "/upbdefs-generated/|/upb-generated/(envoy|opencensus|udpa|validate)/|/xds/.*\\.cc$|/rls/")
  list(FILTER sources EXCLUDE REGEX "/google_c2p/|/google_default/|/filters/rbac/")
  set_target_properties(grpc PROPERTIES SOURCES "${sources}")
  foreach(header grpc/support/port_platform.h absl/status/statusor.h absl/strings/str_format.h
                 absl/strings/str_cat.h absl/strings/str_join.h absl/container/inlined_vector.h
                 src/core/lib/iomgr/exec_ctx.h src/core/lib/channel/channel_args.h map set)
    target_precompile_headers(grpc PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:<${header}$<ANGLE-R>>")
  endforeach()
endfunction()
cmake_language(DEFER CALL trim_grpc)
