tenure_part(tenure_validation
  src/call_record.cpp src/diagnostics.cpp src/fault_injector.cpp src/handle_tracker.cpp
  src/validator.cpp
  USES tenure_headers tenure_scheduler_headers tenure_models Boost::headers)
