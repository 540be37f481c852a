from bayes_ex.config import use_bayes_ex

c = get_config()  # noqa: F821
use_bayes_ex(c, __file__)

c.CourseDirectory.course_id = "bayes"

# Students on other accounts need an exchange outside this folder:
#
# c.Exchange.root = "/srv/exchange"
