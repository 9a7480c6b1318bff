# Pinned answers, with rewordings that should get each and near misses that should not.
# Model-written and model-labelled. Questions are parted by |.
- questions: Do you have a mobile app? | Is there an app?
  say: Not yet. The portal works on a phone.
  same: Have you guys got an app? | is there an iPhone app | Can I download an app for this? | um do you have an app for my phone | Do you offer a smartphone application? | Any app I can use?
  near: Is there an application fee? | How do I apply? | Do you have a mobile notary? | Is there an appraisal? | Do you lend on mobile homes? | What's the status of my application?
- questions: What are your opening hours? | When are you open?
  say: We are open Monday to Friday, 8 to 7.
  same: What time do you open? | what are your business hours | What hours are you guys open? | Hi, could you tell me your hours? | When is the office open? | What are your hours of operation?
  near: How do I open an account? | When is my payment due? | How many hours does closing take? | When did you open your first branch? | What are your opening offers? | When is open enrollment?
- questions: Where is your office? | What is your address?
  say: We're at 12 Mill Street, Dayton.
  same: Where are you located? | what's the address of your office | Where can I find you guys? | Where are you based? | Can I get your street address? | Whereabouts is the office?
  near: What is your email address? | How do I change my address? | Where is my card? | Is your office open on Sunday? | What address do you have for me? | Can I deduct a home office?
- questions: Do you offer USDA loans?
  say: No, we don't offer USDA loans.
  same: Do you do USDA loans? | Can I get a USDA loan with you? | are USDA mortgages available | Do you guys have USDA financing? | I'm looking for a USDA loan, do you have those? | Is a USDA loan something you provide?
  near: Do you offer VA loans? | Do you offer FHA loans? | What is a USDA loan? | What loans do you offer? | Do you offer car loans? | What credit score does a USDA loan need?
- questions: How do I reset my password? | I forgot my password
  say: Choose Forgot password on the sign-in page, and we'll email you a link.
  same: I can't remember my password | how can I get a new password | I need to reset my password please | What do I do if I've forgotten my password? | Lost my password, help | Password reset
  near: How do I reset my PIN? | I forgot my username | How long must my password be? | Someone stole my password and took money | How do I reset my router? | I forgot my payment
- questions: Are you hiring? | Do you have any job openings?
  say: Our vacancies are at example.com/careers.
  same: Are there any jobs available? | Do you have vacancies? | are you guys recruiting right now | I'd like to work for you, any open positions? | Is the company hiring at the moment? | How can I apply for a job with you?
  near: Do I need a job to qualify? | What if I change jobs? | Do you have any openings for an appointment? | Should I be hiring a lawyer? | I lost my job | Are you open?
- questions: Can I pay with a credit card?
  say: No. We take bank transfers and checks.
  same: Do you take credit cards? | Can I use my credit card to pay? | are credit card payments accepted | Is it possible to make a payment by credit card? | Could I put it on my credit card? | Do you accept payment by credit card?
  near: Can I pay with a debit card? | Can I get a credit card? | Can I pay off my credit card with the loan? | Does credit card debt count against me? | Can I pay with cash? | What credit score do I need?
- questions: Is there parking? | Where can I park?
  say: There is free parking behind the building.
  same: Do you have a parking lot? | is there somewhere to park | Where do I leave my car when I visit? | Do you guys have parking? | What's the parking situation? | Can I park at your place?
  near: Is there a park nearby? | How do I pay a parking ticket? | Can I finance a parking space? | Where can I pay? | Is there wheelchair access? | Do you lend in trailer parks?
- questions: What is your routing number?
  say: Our routing number is 021000089.
  same: Can I have the routing number? | what's the bank's routing number | I need your routing number | What routing number should I use? | Could you give me your ABA routing number? | Routing number please
  near: What is your phone number? | What is my account number? | What is a routing number? | What is your fax number? | What is your NMLS number? | I entered the wrong routing number
- questions: How long does shipping take? | When will my order arrive?
  say: Orders arrive in three to five working days.
  same: How long is delivery? | how many days until I get my order | What's the shipping time? | When can I expect my package? | How soon will it be delivered? | How fast do you ship?
  near: How much does shipping cost? | How long does a refund take? | Can I cancel my order? | My order arrived broken | Do you ship to Canada? | When will my order be charged?
- questions: What is your return policy? | Can I return an item?
  say: You can return anything within 30 days, with the receipt.
  same: Can I send something back? | do you accept returns | What are the rules on returns? | I want to return something I bought | Am I able to return a product? | How do returns work?
  near: What is your privacy policy? | Do you need my tax return? | When will you return my call? | Can I reserve an item? | What is the rate of return? | Can I add an item?
- questions: Do you offer a student discount?
  say: Yes, students get 10% off.
  same: Is there a discount for students? | do students get money off | I'm a student, can I get a discount? | Any student deals? | Is it cheaper for students? | Have you got special pricing for students?
  near: Do you offer a military discount? | Do you offer student loans? | What are discount points? | Is there a senior discount? | Do student loans count as debt? | Do you offer a student account?
- questions: How do I close my account?
  say: Write to us from the portal, and we'll close it within two days.
  same: I want to close my account | how can I shut down my account | What's the process for closing an account? | Please help me delete my account | How do I cancel my account? | I'd like to terminate my account
  near: How do I open an account? | Why did you close my account? | How do I close on my house? | How do I unlock my account? | Is there a fee to close my account? | How do I reopen my closed account?
- questions: Is my money insured? | Are you FDIC insured?
  say: Yes, deposits are insured up to $250,000.
  same: Are my deposits insured? | is this bank covered by the FDIC | Do you have FDIC insurance? | Are my savings protected by deposit insurance? | Are you a member of the FDIC? | Is my cash insured with you?
  near: Is my house insured? | Do I need flood insurance? | Is my loan FHA insured? | Where is my money? | Do you sell insurance? | Is my phone insured?
- questions: Do you lend in Texas?
  say: Yes, we are licensed in Texas.
  same: Can I get a loan in Texas? | do you do mortgages in Texas | Are you licensed to lend in Texas? | I live in Texas, can you lend to me? | Are your loans available in Texas? | Do you guys operate in Texas?
  near: Do you lend in Florida? | What are property taxes in Texas? | Do you lend on land? | Do you have a branch in Texas? | Do you lend in New Mexico? | What is the loan limit in Texas?
- questions: What is the late fee? | How much do you charge if I pay late?
  say: The late fee is $25.
  same: How much is the late charge? | what's the penalty for a late payment | What does it cost if my payment is late? | Is there a fee for paying late? | What do late fees run? | If I'm late paying, what will I be charged?
  near: What is the annual fee? | How much do you charge if I pay early? | Can you waive my late fee? | Will paying late hurt my credit? | What is the wire fee? | How late are you open?
- questions: Can I bring my dog? | Are pets allowed?
  say: Well-behaved pets are welcome.
  same: Is it okay to bring a pet? | do you allow dogs | Are you pet friendly? | Can my dog come with me? | Are animals permitted? | May I bring my cat?
  near: Can I bring my kids? | Is smoking allowed? | Do you sell pet insurance? | What should I bring? | Can I bring my own food? | Do you sell dog food?
- questions: Who is your CEO? | Who runs the company?
  say: Our chief executive is Dana Whitfield.
  same: Who's the chief executive? | what's the name of your CEO | Who is in charge of the company? | Who is the head of your company? | Who leads the firm? | Tell me who the CEO is
  near: Who is my loan officer? | How much does your CEO earn? | How old is the company? | Who runs the credit check? | Who is your insurer? | Can my company open an account?
- questions: Do you accept Medicare?
  say: Yes, we accept Medicare Part B.
  same: Do you take Medicare? | can I use Medicare at your clinic | Is Medicare accepted? | I'm on Medicare, do you take that? | Are you a Medicare provider? | Do you see Medicare patients?
  near: Do you accept Medicaid? | How do I sign up for Medicare? | Do you accept checks? | What does Medicare cost? | Do you accept new patients? | I lost my Medicare card
- questions: How do I book an appointment? | Can I schedule a visit?
  say: Book at example.com/visit.
  same: I'd like to make an appointment | how can I set up an appointment | Can I book a time to come in? | I need to schedule an appointment | Where do I go to book a visit? | How do I get an appointment?
  near: How do I cancel an appointment? | Can I schedule a payment? | How long is an appointment? | When is my appointment? | How much does a visit cost? | I missed my appointment
- questions: Is there a minimum balance?
  say: No, there is no minimum balance.
  same: Do I have to keep a minimum balance? | what's the minimum balance requirement | Do you require a minimum amount in the account? | How much do I need to keep in my account? | Any minimum balance I should know about? | Must I maintain a certain balance?
  near: Is there a maximum balance? | What is my balance? | Is there a minimum age? | What is the minimum payment? | Is there a minimum credit score? | Can I transfer a balance?
- questions: Can I use my card abroad? | Does my card work overseas?
  say: Yes, it works wherever Visa is accepted.
  same: Will my card work in another country? | can I pay with my card internationally | I'm travelling abroad, can I use the card? | Is the card usable outside the country? | Does the card work in foreign countries? | Can I use my debit card overseas?
  near: Can I send money abroad? | I lost my card abroad | Can I use my card online? | What is the fee for using my card abroad? | Why doesn't my card work? | Can you mail my card overseas?
- questions: Do you sell gift cards?
  say: Yes, in any amount from $10.
  same: Can I buy a gift card? | are gift cards available | Do you have gift certificates? | I'd like to purchase a gift card | Do you guys offer gift vouchers? | Where can I get one of your gift cards?
  near: Do you sell birthday cards? | How do I check my gift card balance? | Can I use gift money? | Do gift cards expire? | Do you do gift wrapping? | Do you sell my data?
- questions: What is the rate on a 20-year fixed?
  say: We don't offer a 20-year term.
  same: What's your 20 year fixed rate? | how much is the interest on a twenty year fixed | Can you tell me the rate for a 20-year mortgage? | What rate do you have for twenty years fixed? | 20-year fixed rate? | What's the interest rate for a fixed 20 year loan?
  near: What is the rate on a 30-year fixed? | What is the rate on a fifteen year fixed? | What is a fixed rate? | What is the down payment on a 20-year fixed? | What is the rate with 20 percent down? | What is the rate on an ARM?
- questions: Is the website down? | Why can't I get on the website?
  say: The site is being repaired, and will be back by noon.
  same: Your website isn't loading | is your site offline | I can't access the website | Is there a problem with the web site? | The site's not working for me | Is there an outage on your website?
  near: What is your website? | Is the website secure? | Why can't I get a loan? | Are rates going down? | Can I pay on the website? | Is the ATM down?
- questions: How do I change my address? | I moved and need to update my address
  say: Change it under Profile in the portal.
  same: How can I update my mailing address? | I've got a new address | I need to change the address on my account | Where do I tell you that I've moved? | Can I edit my home address? | Change of address
  near: How do I change my name? | What is your address? | How do I change my email address? | Do I need proof of address? | How do I update my phone number? | Can I move my loan to a new house?
- questions: Do you offer a free trial?
  say: Yes, the first 14 days are free.
  same: Can I try it for free? | is there a trial period | Is there a free trial available? | Can I test it out before paying? | Do you have a trial version? | Any chance of a free trial?
  near: Do you offer free shipping? | How do I cancel my free trial? | Is the consultation free? | Why was I charged after my trial? | Do you offer a refund? | Do you have a toll free number?
- questions: Can I pay off my loan early? | Is there a prepayment penalty?
  say: You can pay early at any time, with no penalty.
  same: Is there a penalty for paying it off early? | can I repay the loan ahead of schedule | Will I be charged for early repayment? | Am I allowed to prepay my mortgage? | Do you have early payoff fees? | What if I want to clear the loan sooner?
  near: Can I pay my loan late? | Is there a late penalty? | What is my payoff amount? | Can I close early? | Can I pay my loan online? | Is there an early withdrawal penalty?
- questions: Do you have wifi?
  say: Yes, ask at the desk for the password.
  same: Is there wifi? | do you offer wireless internet | Can I get on your wifi? | Is wifi available there? | Have you got Wi-Fi for guests? | Is there internet access?
  near: Do you have a pool? | How do I set up wifi at home? | Do you have wire transfers? | Do you sell wifi routers? | Do you have a website? | Is it safe to bank on public wifi?
- questions: Are you open on Christmas?
  say: We are closed on December 25.
  same: Will you be open Christmas Day? | are you closed for Christmas | Is the office open on Christmas? | Do you work on Christmas day? | Can I come in on Christmas? | What are your Christmas hours?
  near: Are you open on Thanksgiving? | Are you open on Saturday? | Do you have a Christmas savings account? | Will my order come before Christmas? | Are you open now? | Are you open on Easter?
- questions: How do I get a copy of my statement? | Where can I find my statements?
  say: Statements are under Documents in the portal.
  same: Can I download my statement? | I need a copy of last month's statement | How can I see my statements? | Where are my account statements? | How do I view my bank statement? | Could you tell me how to get my statement?
  near: How do I get a copy of my appraisal? | There's a mistake on my statement | How many bank statements do you need? | Where can I find my tax form? | How do I stop paper statements? | Where can I find an ATM?
- questions: Do you accept cryptocurrency? | Can I pay in Bitcoin?
  say: No, we accept only US dollars.
  same: Do you take crypto? | is bitcoin accepted as payment | Can I make my payment with cryptocurrency? | Could I use Bitcoin to pay? | Do you support crypto payments? | Can I pay with Ethereum?
  near: Should I invest in Bitcoin? | Can I pay in euros? | Can I buy cryptocurrency through you? | Do you accept PayPal? | Can I pay in instalments? | What is Bitcoin worth?
- questions: What is the maximum I can withdraw from an ATM?
  say: You can take out $500 a day.
  same: What's the ATM withdrawal limit? | how much cash can I take out at an ATM | Is there a limit on ATM withdrawals? | What's the most I can get from a cash machine? | How much can I withdraw at the ATM per day? | ATM daily limit?
  near: What is the minimum I can withdraw from an ATM? | What is the maximum I can deposit at an ATM? | Where is the nearest ATM? | What is the fee to withdraw from an ATM? | What is the maximum I can borrow? | The ATM didn't give me my money
- questions: Is the building wheelchair accessible?
  say: Yes, there is a ramp and a lift.
  same: Do you have wheelchair access? | can I get in with a wheelchair | Is your office accessible for disabled people? | Is there a ramp for wheelchairs? | I use a wheelchair, can I get into the building? | Are you handicap accessible?
  near: Is the building open? | Does insurance cover a wheelchair? | Is the website accessible from abroad? | Can I rent a wheelchair? | How old is the building? | Is the building near a bus stop?
- questions: Will you sell my personal information? | Do you share my data?
  say: We never sell or share your details.
  same: Do you sell customer data? | will my information be shared with third parties | Are my details passed on to other companies? | Do you give my personal info to anyone? | Is my data sold? | Who do you share my information with?
  near: Will you sell my loan? | How do I update my personal information? | Can I share my account? | What information do you need? | How do I delete my data? | Do you offer personal loans?
- questions: How do I order new checks?
  say: Order them in the portal, under Services.
  same: I need more checks | where can I get a new checkbook | Can I reorder checks? | I've run out of checks, how do I get more? | How can I buy checks? | I'd like to order a book of checks
  near: How do I order a new card? | How do I deposit a check? | How do I stop a check? | Do you run credit checks? | How do I check my order? | How do I get a money order?
- questions: Do you offer a warranty? | Is it under guarantee?
  say: Everything has a two-year warranty.
  same: Does it come with a warranty? | is there a guarantee on your products | What warranty do you give? | Are your products guaranteed? | How long is the warranty? | Is a warranty included?
  near: Is approval guaranteed? | Do I need a guarantor? | Do you offer installation? | What is a warranty deed? | Is it under fifty dollars? | Can I transfer the warranty to a buyer?
- questions: Can I add someone to my account? | How do I make it a joint account?
  say: Yes. Visit a branch together, with ID.
  same: Can I add my wife to my account? | how do I put another person on the account | I want to add a joint owner | Can my account be turned into a joint one? | How can I add a second account holder? | Is it possible to add my partner to the account?
  near: Can I remove someone from my account? | Can I add money to my account? | Someone got into my account | How do I close a joint account? | Can I add a card to my account? | How do I make an account?
- questions: Do you do reverse mortgages?
  say: No, we don't.
  same: Do you offer reverse mortgages? | can I get a reverse mortgage from you | Are reverse mortgages available? | I'm interested in a reverse mortgage, do you have them? | Do you guys provide reverse mortgage loans? | Is a reverse mortgage an option with you?
  near: What is a reverse mortgage? | Do you do second mortgages? | Can you reverse a payment? | Do you do mortgages? | Can I refinance out of a reverse mortgage? | Are reverse mortgages safe?
- questions: When is the next payment due? | What day do I have to pay?
  say: Payments are due on the first of each month.
  same: What's my due date? | when do I need to make my payment | Which day of the month is the payment due? | By when must I pay? | When are payments due? | What date is my bill due?
  near: How much is the next payment? | Can I change my due date? | How do I pay? | When was my last payment? | What do I have to pay at closing? | Can I skip the next payment?
- questions: Do you charge for wire transfers?
  say: Outgoing wires cost $20.
  same: Is there a wire fee? | how much does it cost to send a wire | What do you charge to wire money? | Are wire transfers free? | Um, will I pay anything for a wire transfer? | What's the fee on a wire?
  near: How long do wire transfers take? | Do you charge for paper statements? | Can I cancel a wire transfer? | What's the limit on wire transfers? | Do you charge for balance transfers? | My wire transfer never arrived
- questions: Can I apply online? | Is there an online application?
  say: Yes, apply at example.com/apply.
  same: Can I do the application on your website? | is it possible to apply over the internet | Do you take applications online? | Could I fill in the application on the web? | I'd like to apply online, can I? | Can the application be done online?
  near: Can I pay online? | Can I apply by phone? | Is there an application fee? | Can I check my application online? | Is there an online calculator? | Can I apply twice?
- questions: Do you have a drive-through?
  say: Yes, at the Mill Street branch.
  same: Is there a drive thru? | does your branch have a drive-up window | Can I use a drive-through? | Do you guys offer drive-through service? | Got a drive-thru lane? | Is drive-through banking available?
  near: Do you have an ATM? | Do you finance cars? | Is it a long drive? | Do you have a night deposit box? | Do you have a food drive? | Did my payment go through?
- questions: What is your NMLS number?
  say: Our NMLS number is 123456.
  same: Can I get your NMLS ID? | what's the company's NMLS number | I need your NMLS license number | Tell me your NMLS identifier | Which NMLS number do you have? | NMLS number please
  near: What is NMLS? | What is my loan number? | What is your tax ID number? | What's your phone number? | What is your MLS listing? | What is the broker's licence fee?
- questions: Do you offer home equity lines of credit? | Can I get a HELOC?
  say: We don't offer home equity lines.
  same: Do you do HELOCs? | are home equity lines available | I want a HELOC, do you have them? | Can I open a home equity line with you? | Do you guys have a home equity credit line? | Is a HELOC something you offer?
  near: What is a HELOC? | Do you offer personal lines of credit? | How much equity do I need to drop PMI? | Can I get a jumbo loan? | Do you offer home insurance? | Does my HELOC count as debt?
- questions: How do I set up autopay?
  say: Turn on autopay under Payments in the portal.
  same: How can I make my payments automatic? | I want to sign up for autopay | Can I enroll in automatic payments? | How do I turn on auto pay? | What do I do to start recurring payments? | Help me get autopay going
  near: How do I cancel autopay? | Is there a discount for autopay? | How do I set up an account? | Why did my autopay fail? | How do I change my autopay date? | How do I get an auto loan?
- questions: Do you deliver on weekends?
  say: We deliver on Saturdays, but not Sundays.
  same: Is there weekend delivery? | can I get a delivery on the weekend | Do deliveries come on Saturday or Sunday? | Will you deliver over the weekend? | Are weekend deliveries possible? | Do you guys do weekend drop-offs?
  near: Are you open on weekends? | Do you deliver overseas? | Do you deliver at night? | How much is delivery? | Do you have weekend discounts? | My delivery is late
- questions: Is there a notary at the branch? | Can you notarize a document?
  say: Every branch has a notary.
  same: Do you have a notary? | can I get something notarized there | Do you offer notary services? | I need a paper notarized, can you do that? | Is a notary public available? | Does anyone there notarize?
  near: Is there an ATM at the branch? | Can you translate a document? | Does the deed need to be notarized? | How do I become a notary? | Can you email me a document? | Where is the branch?
- questions: What time is check-in?
  say: Check-in is from 3 PM.
  same: When can I check in? | what's the earliest I can check in | From what time can we check in? | When does check-in start? | Could you tell me the check-in time? | How early is check in?
  near: What time is check-out? | What time is breakfast? | Can I check in online? | Where is check-in? | When will my check clear? | What do I need at check-in?
- questions: Do you have vegan options? | Is there anything vegan on the menu?
  say: Yes, six dishes are vegan.
  same: Can a vegan eat there? | do you serve vegan food | Any vegan dishes? | I'm vegan, is there something for me? | Have you got plant-based meals? | Is there a vegan menu?
  near: Do you have gluten-free options? | Is there a kids' menu? | Do you have payment options? | Is there anything spicy on the menu? | Are your bags vegan leather? | Can I see the menu?
- questions: How do I report a lost card? | I lost my card
  say: Freeze it in the portal, and we'll send a new one.
  same: My card is missing | I can't find my debit card | What do I do if I've lost my card? | I need to report my card as lost | I've misplaced my card | Who do I tell about a lost card?
  near: I found my card | I lost my phone | My card has expired | How do I activate my card? | My card was declined | How do I report a lost check?
- questions: Do you offer gift cards?
  say: Yes, from $10 to $500.
  same: Can I buy a gift card? | do you sell gift certificates | Are gift cards available? | I'd like to get a gift voucher, do you have them? | Have you got gift cards? | Is it possible to purchase a gift card from you?
  near: Do you offer credit cards? | Do you offer gift wrapping? | Can my down payment be a gift? | What's the balance on my gift card? | My gift card doesn't work | Do gift cards expire?
- questions: How long has the company been in business? | When were you founded?
  say: Since 1987.
  same: How old is the company? | what year did you start | How long have you guys been around? | When was the business established? | Since when have you been operating? | How many years have you been in business?
  near: How long must I have been in business to qualify? | Who founded the company? | Where were you founded? | When will I be funded? | Is the company going out of business? | How big is the company?
- questions: Will you sell my loan?
  say: We keep and service every loan that we make.
  same: Is my mortgage going to be sold? | do you sell your loans to other lenders | Could my loan be sold to someone else? | Will my loan get sold off? | Are you going to sell my mortgage to another company? | Do you guys sell the loans?
  near: Can I sell my house with a loan on it? | Will you approve my loan? | Will you sell my data? | Can I transfer my loan to a buyer? | Will you extend my loan? | What is my loan balance?
- questions: Do I need an appointment? | Do you take walk-ins?
  say: Walk in at any time.
  same: Can I just come in without an appointment? | is an appointment required | Are walk-ins welcome? | Do I have to book ahead? | Can I just show up? | Must I make an appointment first?
  near: Do I need an appraisal? | How do I cancel an appointment? | Do you take insurance? | Do I need ID? | What time is my appointment? | Do you take trade-ins?
- questions: What is your email address?
  say: Write to help@example.com.
  same: How can I email you? | what email should I write to | Do you have an email I can use? | Can I get your email? | Where do I send an email to reach you? | What's the support email?
  near: What is your mailing address? | How do I change my email address? | What is your web address? | I didn't get your email | What email do you have for me? | How do I stop your emails?
- questions: Is there a fee for overdrafts? | What is the overdraft fee?
  say: An overdraft costs $15.
  same: How much do you charge if I overdraw? | what does an overdraft cost | Will I be charged for going overdrawn? | Do you have overdraft charges? | What's the penalty for overdrawing my account? | How much is it when I overdraft?
  near: What is the overdraft limit? | What is the monthly fee? | Can you refund my overdraft fee? | What is an overdraft? | Is there a fee for transfers? | How do I turn off overdrafts?
- questions: Can I get a refund on my ticket?
  say: Tickets are refundable up to a day before.
  same: Are tickets refundable? | can I get my money back for a ticket | I want a refund for my ticket | Do you refund tickets? | Is it possible to return my ticket for a refund? | Will you reimburse my ticket?
  near: Can I get a discount on my ticket? | Can I change the name on my ticket? | Where is my refund? | Can I get a refund on parking? | I lost my ticket | Can I upgrade my ticket?
- questions: Do you lend on manufactured homes? | Can I finance a mobile home?
  say: Yes, if it is on a permanent foundation.
  same: Do you do loans for mobile homes? | can I get a mortgage on a manufactured home | Is a manufactured house eligible for a loan? | Will you finance a double-wide mobile home? | I want to buy a mobile home, can you lend on that? | Are there loans for manufactured housing?
  near: Do you lend on condos? | Can I finance a mobile phone? | Can I finance a second home? | What is a manufactured home? | Do you have a mobile app? | Do you insure mobile homes?
- questions: How do I unsubscribe from your emails?
  say: Use the link at the foot of any email.
  same: How can I stop getting your emails? | take me off your email list | I don't want any more emails from you | How do I opt out of marketing emails? | Can you stop emailing me? | I want to unsubscribe from the newsletter
  near: How do I subscribe to your emails? | How do I cancel my subscription? | I'm not getting your emails | Is this email really from you? | How do I change my email? | How do I stop your phone calls?
- questions: Is there a senior discount?
  say: Over-65s get 15% off.
  same: Do seniors get a discount? | any deals for older people | I'm 70, do I get a senior rate? | Do you offer discounts for senior citizens? | Is it cheaper for pensioners? | Have you got reduced prices for the elderly?
  near: Is there a child discount? | Is there a senior manager? | Is there a bulk discount? | Can seniors get a mortgage? | My discount code doesn't work | Is there a senior center nearby?
- questions: Can I make a payment over the phone?
  say: Yes, call 800-555-0100 and press 2.
  same: Do you take payments by phone? | can I pay by telephone | Is it possible to phone in my payment? | Can I call in to pay my bill? | I'd like to pay over the phone | Are phone payments accepted?
  near: Can I make a payment by mail? | Can I apply over the phone? | Can I make a partial payment? | Is there a fee to pay by phone? | Can I pay my phone bill with it? | Can I skip a payment?
- questions: What languages do you support?
  say: English and Spanish.
  same: Which languages is the service available in? | what languages can you serve customers in | Do you support other languages? | What languages do you offer? | In which languages can I get help? | How many languages are supported?
  near: What currencies do you support? | What browsers do you support? | How do I contact support? | What does this legal language mean? | What countries do you support? | Do you teach languages?
- questions: Do you price match?
  say: We match any local store's price.
  same: Will you match a competitor's price? | do you have a price matching policy | If I find it cheaper elsewhere will you match it? | Can you match another store's price? | Is price matching available? | Do you guys do price matches?
  near: What is the price? | Do you match donations? | The price doesn't match my receipt | Will the price go up? | Do you have a price list? | Is the price negotiable?
- questions: How do I dispute a charge? | There's a charge I don't recognize
  say: Choose the charge in the portal, then Dispute.
  same: I want to contest a transaction | I see a payment that I didn't make | How can I challenge a charge on my account? | What do I do about an unfamiliar charge? | I need to file a dispute for a charge | There's an unknown transaction on my statement
  near: How do I dispute my credit report? | Is there a charge for checks? | How do I charge my device? | How do I cancel a dispute? | How long does a dispute take? | The app doesn't recognize my face
- questions: Do you have safe deposit boxes?
  say: Yes, from $40 a year.
  same: Can I rent a safety deposit box? | are safe deposit boxes available | Do you guys offer lock boxes in the vault? | I need a safe deposit box, have you got any? | Is there a safety deposit box I can get? | Does the branch have deposit boxes?
  near: Is my deposit safe? | Do you have direct deposit? | I lost my safe deposit box key | Do you have certificates of deposit? | Do you have a PO box? | Is a security deposit required?
- questions: Is there a waiting list?
  say: Yes, about six weeks at present.
  same: Do you have a waitlist? | is there a wait list to join | Will I be put on a waiting list? | How long is the waiting list? | Is there a queue to get a place? | Do you guys keep a waiting list?
  near: Is there a waiting room? | Is there a price list? | Is there a waiting period after bankruptcy? | Take me off the waiting list | Is there a mailing list? | I'm waiting for my card
- questions: Can I change my due date?
  say: Yes, once a year, in the portal.
  same: Can I move my payment date? | is it possible to pick a different due date | I'd like my bill to be due on another day | How do I switch the day my payment is due? | Could you shift my due date? | Am I allowed to change when I pay each month?
  near: When is my due date? | Can I change my closing date? | Can I change my plan? | What if I miss my due date? | Why did my due date change? | Can I change my date of birth?
- questions: Do you offer business accounts?
  say: No, personal accounts only.
  same: Can I open an account for my business? | do you have accounts for companies | Is there a business checking account? | Do you do business banking? | Can my company get an account with you? | Are commercial accounts available?
  near: Do you offer joint accounts? | Do you offer business loans? | What are your business hours? | How many business days does it take? | Do you offer savings accounts? | Does business income count?
- questions: What is the dress code?
  say: Smart casual.
  same: What should I wear? | is there a dress code | How do I need to dress? | Do you have rules about attire? | What kind of clothes are expected? | Can you tell me the dress code?
  near: What is the zip code? | What is the door code? | Do you sell dresses? | What is the code of conduct? | Is there a dressing room? | What is the promo code?
