tenure_test(report_test report_test.cpp USES tenure_report)
