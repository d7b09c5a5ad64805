//! Subgroups, and existing scores to compare with.

use nrbm::Questions;

#[derive(clap::Args)]
#[command(next_help_heading = "Validation")]
pub struct QuestionFlags {
    /// Also measure the model within each value of these columns; numbers are cut at their quartiles
    #[arg(long, value_name = "A,B")]
    by: Vec<String>,
    /// Columns of existing scores or risks to set beside the model, with a paired interval
    #[arg(long, value_name = "A,B")]
    compare: Vec<String>,
}

impl QuestionFlags {
    pub fn questions(&self, for_report: bool) -> Questions {
        let mut questions = Questions::default();
        (questions.by, questions.compare) = (self.by.clone(), self.compare.clone());
        questions.describe = for_report;
        questions
    }
}
